//! The page's files, embedded in the binary.

macro_rules! embed {
    ($($name:literal),+ $(,)?) => { &[$(($name, include_str!(concat!("page/", $name)))),+] };
}

const FILES: &[(&str, &str)] = embed![
    "analysis.js",
    "api.js",
    "board.css",
    "board.js",
    "branches.js",
    "chart.js",
    "choosing.css",
    "cursor.js",
    "dom.js",
    "files.js",
    "gallery.js",
    "geometry.js",
    "icon.svg",
    "index.html",
    "main.js",
    "page.css",
    "panel.js",
    "playing.css",
    "record.js",
    "screen.js",
    "session.js",
    "setup.js",
    "slab.js",
    "storage.js",
    "table.js",
    "tree.js",
];

/// The media type and text that a path stands for. Nothing is ever read from disk.
pub fn find(path: &str) -> Option<(&'static str, &'static str)> {
    let wanted = if path == "/" { "index.html" } else { path.strip_prefix('/')? };
    let &(name, text) = FILES.iter().find(|&&(name, _)| name == wanted)?;
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some((media_type, text))
}
