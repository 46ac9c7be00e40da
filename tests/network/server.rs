//! A web server on loopback, which answers with whatever bytes a test gives it.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

pub struct Server {
    /// Such as `http://127.0.0.1:1234`.
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

pub fn response(head: &str, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 {head}\r\nConnection: close\r\n\r\n").as_bytes(), body].concat()
}

pub fn whole(body: &[u8]) -> Vec<u8> {
    response(&format!("200 OK\r\nContent-Length: {}", body.len()), body)
}

pub fn redirect(to: &str) -> Vec<u8> {
    response(&format!("302 Found\r\nContent-Length: 0\r\nLocation: {to}"), b"")
}

impl Server {
    /// `answer` is given the target of each request.
    pub fn start(answer: impl Fn(&str) -> Vec<u8> + Send + 'static) -> Self {
        let (listener, requests) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Vec<_>>>::default());
        let server =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: requests.clone() };
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let request = head.first().map_or("", |line| line.trim_end_matches(" HTTP/1.1"));
                requests.lock().unwrap().push(request.to_owned());
                // The client may have refused the rest.
                let _ = stream.write_all(&answer(request.split(' ').nth(1).unwrap_or_default()));
            }
        });
        server
    }

    /// Those since the last call, such as `GET /a`.
    pub fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}
