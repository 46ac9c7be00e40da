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
    "clicks.js",
    "clock-fields.js",
    "clock.js",
    "commentary.js",
    "cursor.js",
    "dom.js",
    "editing.js",
    "files.js",
    "gallery.css",
    "gallery.js",
    "game.css",
    "geometry.js",
    "goban.js",
    "icon.svg",
    "index.html",
    "lessons.js",
    "main.js",
    "main-line.js",
    "migrate.js",
    "page.css",
    "panel.js",
    "players.css",
    "problem.js",
    "record.js",
    "review.css",
    "review.js",
    "screen.js",
    "session.js",
    "setup.js",
    "shown-game.js",
    "state.js",
    "storage.js",
    "study.js",
    "tree.js",
    "undo.js",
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
