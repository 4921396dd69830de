//! A server that answers with the very bytes that a test gives it.

use std::sync::{Arc, Mutex};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Barrier;

pub struct Scripted {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

pub fn response(status: u16, headers: &str, body: &str) -> String {
    format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}content-length: {}\r\n\r\n{body}",
        body.len()
    )
}

impl Scripted {
    /// The last response answers all further requests. None goes out until `together` have come.
    pub async fn start(responses: Vec<String>, together: usize) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let (requests, barrier) = (server.requests.clone(), Arc::new(Barrier::new(together)));
        tokio::spawn(async move {
            for number in 0.. {
                let mut stream = BufReader::new(listener.accept().await.unwrap().0);
                let request = read_request(&mut stream).await;
                requests.lock().unwrap().push(request);
                let (response, barrier) = (
                    responses[number.min(responses.len() - 1)].clone(),
                    barrier.clone(),
                );
                tokio::spawn(async move {
                    barrier.wait().await;
                    drop(stream.write_all(response.as_bytes()).await);
                });
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

pub async fn read_request(stream: &mut BufReader<TcpStream>) -> String {
    let mut request = String::new();
    while stream.read_line(&mut request).await.unwrap() > 2 {}
    let length = request
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "))
        .map_or(0, |length| length.parse().unwrap());
    stream
        .take(length)
        .read_to_string(&mut request)
        .await
        .unwrap();
    request
}
