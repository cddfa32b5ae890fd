//! A small HTTP server on a free loopback port, for the stand-ins of backends. It stops on drop.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub struct Request {
    pub method: String,
    /// Without the query.
    pub path: String,
    /// `http://127.0.0.1:PORT`.
    pub origin: String,
    pub body: String,
}

/// A status and a body.
pub type Response = (u16, String);

pub struct StandIn {
    address: SocketAddr,
    is_stopped: Arc<AtomicBool>,
}

impl StandIn {
    pub fn start(answer: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            address: listener.local_addr().unwrap(),
            is_stopped: Arc::default(),
        };
        let (answer, is_stopped) = (Arc::new(answer), server.is_stopped.clone());
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if is_stopped.load(Ordering::SeqCst) {
                    break;
                }
                let answer = answer.clone();
                // A client that goes away reports that itself.
                std::thread::spawn(move || serve(&stream, &*answer));
            }
        });
        server
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(mut stream: &TcpStream, answer: &dyn Fn(&Request) -> Response) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let mut head = Vec::new();
    for line in reader.by_ref().lines() {
        match line? {
            line if line.is_empty() => break,
            line => head.push(line),
        }
    }
    let mut words = head.first().into_iter().flat_map(|line| line.split(' '));
    let (Some(method), Some(target)) = (words.next(), words.next()) else {
        return Ok(());
    };
    let length = head
        .iter()
        .find_map(|line| line.strip_prefix("Content-Length: "))
        .map_or(0, |length| length.parse().unwrap());
    let mut body = String::new();
    reader.take(length).read_to_string(&mut body)?;
    let (status, body) = answer(&Request {
        method: method.to_owned(),
        path: target.split('?').next().unwrap().to_owned(),
        origin: format!("http://{}", stream.local_addr()?),
        body,
    });
    // Only the `remote` backend reads the API's version.
    let response = format!(
        "HTTP/1.1 {status} -\r\nContent-Length: {}\r\nConnection: close\r\nTFP-API-Version: 2.5\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(response.as_bytes())
}
