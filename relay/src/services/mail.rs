//! Sends an alert by SMTP.

use std::time::Duration;

use lettre::message::header::ContentType;
use lettre::message::{Mailbox, Message};
use lettre::transport::smtp::client::{Tls, TlsParameters};
use lettre::{SmtpTransport, Transport};
use tabroost_protocol::host_request::{Mail, Posted};
use tabroost_protocol::{Code, Problem, Result};

const TIMEOUT: Duration = Duration::from_secs(15);

fn message(Mail { from, to, id, subject, text, .. }: &Mail) -> Result<Message> {
    let address =
        |field, text: &str| text.parse().map_err(|error| Problem::invalid(field, format!("cannot be used: {error}.")));
    let mut message = Message::builder().from(Mailbox::new(Some("tabroost".to_owned()), address("from", from)?));
    for one in to {
        message = message.to(Mailbox::new(None, address("to", one)?));
    }
    // With the same id, a mailbox shows a repeated message once.
    let message = message.message_id(Some(format!("<{id}@tabroost.invalid>"))).subject(subject);
    message.header(ContentType::TEXT_PLAIN).body(text.clone()).map_err(Problem::internal)
}

/// The answer has the server's SMTP code as its status.
pub fn send(mail: Mail) -> Result<Posted> {
    let unreachable = |error| Problem::new(Code::Disconnected, format!("The mail server could not be used: {error}."));
    let message = message(&mail)?;
    let is_local = super::proxy::is_loopback(&mail.host);
    let parameters = || TlsParameters::new(mail.host.clone()).map_err(unreachable);
    // Only what never leaves this machine may go unencrypted.
    let tls = match mail.starts_with_tls {
        true => Tls::Wrapper(parameters()?),
        false if is_local => Tls::None,
        false => Tls::Required(parameters()?),
    };
    let mut transport = SmtpTransport::builder_dangerous(&mail.host).port(mail.port).tls(tls).timeout(Some(TIMEOUT));
    if let Some(login) = mail.login {
        transport = transport.credentials(login.into());
    }
    let (code, said) = match transport.build().send(&message) {
        Ok(response) => (response.code(), String::new()),
        Err(error) => match error.status() {
            Some(code) => (code, std::error::Error::source(&error).map(ToString::to_string).unwrap_or_default()),
            None => return Err(unreachable(error)),
        },
    };
    Ok(Posted { status: code.into(), retry_after_seconds: None, said })
}
