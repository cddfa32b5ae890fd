//! A web server on loopback, which also stands in for a proxy.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex, MutexGuard};

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair,
};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

#[derive(Clone, Copy)]
pub enum Fault {
    Status(u16),
    /// The connection is closed halfway through the file.
    Cut,
    /// The connection stays open, and half of the file never comes.
    StallsHalfway,
    Silent,
}

#[derive(Default)]
pub struct Content {
    pub files: BTreeMap<String, Vec<u8>>,
    /// By the end of a request's target. The empty text stands for every request.
    pub faults: BTreeMap<&'static str, Fault>,
    /// The target of each request: a path, or for a proxy a URL or a host.
    pub requests: Vec<String>,
}

pub struct WebServer {
    pub url: String,
    content: Arc<Mutex<Content>>,
}

impl WebServer {
    pub fn start() -> Self {
        Self::listen(None)
    }

    /// With TLS. Also gives the certificate of the new authority that vouches for it.
    pub fn with_private_authority() -> (Self, String) {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority
            .distinguished_name
            .push(DnType::CommonName, "Test authority");
        let authority =
            CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        let mut own = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
        own.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        let certificate = own.signed_by(&key, &authority).unwrap();
        let tls = ServerConfig::builder_with_provider(
            rustls::crypto::aws_lc_rs::default_provider().into(),
        )
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(
            vec![certificate.der().clone()],
            PrivatePkcs8KeyDer::from(key.serialize_der()).into(),
        )
        .unwrap();
        (Self::listen(Some(Arc::new(tls))), authority.pem())
    }

    fn listen(tls: Option<Arc<ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let server = Self {
            url: format!("{scheme}://{}", listener.local_addr().unwrap()),
            content: Arc::default(),
        };
        let content = server.content.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (content, tls) = (content.clone(), tls.clone());
                std::thread::spawn(move || match tls {
                    Some(tls) => answer(
                        StreamOwned::new(ServerConnection::new(tls).unwrap(), stream),
                        &content,
                    ),
                    None => answer(stream, &content),
                });
            }
        });
        server
    }

    pub fn content(&self) -> MutexGuard<'_, Content> {
        self.content.lock().unwrap()
    }

    pub fn serve(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.content().files.insert(path.to_owned(), bytes.into());
    }

    pub fn file(&self, path: &str) -> Vec<u8> {
        self.content().files[path].clone()
    }

    pub fn fail(&self, ending: &'static str, fault: Fault) {
        self.content().faults.insert(ending, fault);
    }

    /// The requests since the last call.
    pub fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.content().requests)
    }
}

fn answer(mut stream: impl Read + Write, content: &Mutex<Content>) {
    let head: Vec<_> = BufReader::new(&mut stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let Some(target) = head.first().and_then(|line| line.split(' ').nth(1)) else {
        return;
    };
    let (file, fault) = {
        let mut content = content.lock().unwrap();
        content.requests.push(target.to_owned());
        let mut faults = content.faults.iter();
        let fault = faults
            .find(|(ending, _)| target.ends_with(**ending))
            .map(|(_, fault)| *fault);
        (content.files.get(target).cloned(), fault)
    };
    let (status, body) = match (fault, file) {
        (Some(Fault::Status(status)), _) => (status, Vec::new()),
        (_, Some(body)) => (200, body),
        (_, None) => (404, Vec::new()),
    };
    let head = format!(
        "HTTP/1.1 {status} Test\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    );
    let sent = match fault {
        Some(Fault::Silent) => 0,
        Some(Fault::Cut | Fault::StallsHalfway) => head.len() + body.len() / 2,
        Some(Fault::Status(_)) | None => head.len() + body.len(),
    };
    let _ = stream.write_all(&[head.as_bytes(), &body].concat()[..sent]);
    let _ = stream.flush();
    if matches!(fault, Some(Fault::Silent | Fault::StallsHalfway)) {
        // Until the client gives up.
        let _ = stream.read(&mut [0]);
    }
}
