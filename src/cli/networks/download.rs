//! The only place where kalpa fetches anything.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ureq::tls::{RootCerts, TlsConfig};

/// The longest wait for a connection, or for the next bytes.
const PATIENCE: Option<Duration> = Some(Duration::from_secs(30));

/// Into memory, so that no failure can leave part of a file. It follows redirects, goes through the proxy that the
/// environment names, and trusts the system's certificates.
pub fn download(url: &str, limit: u64) -> anyhow::Result<Vec<u8>> {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but these files are no secret")]
    let provider = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(provider));
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .https_only(url.to_ascii_lowercase().starts_with("https:"))
        .user_agent(concat!("kalpa/", env!("CARGO_PKG_VERSION")))
        .timeout_resolve(PATIENCE)
        .timeout_connect(PATIENCE)
        .timeout_per_read(PATIENCE);
    let body = config.build().new_agent().get(url).call()?.into_body();

    let too_large = || format!("it is larger than {limit} bytes");
    ensure!(body.content_length().is_none_or(|length| length <= limit), too_large());
    let (bar, template) = match body.content_length() {
        Some(length) => {
            (ProgressBar::new(length), "{bar:30} {decimal_bytes}/{decimal_total_bytes}, {eta} to go")
        }
        None => (ProgressBar::no_length(), "{decimal_bytes}"),
    };
    let bar = bar.with_style(ProgressStyle::with_template(template)?).with_finish(ProgressFinish::AndClear);
    let mut bytes = Vec::new();
    let read = bar.wrap_read(body.into_reader()).take(limit + 1).read_to_end(&mut bytes);
    read.with_context(|| format!("it broke off after {} bytes", bytes.len()))?;
    ensure!(bytes.len() as u64 <= limit, too_large());
    Ok(bytes)
}
