//! Tests an API's connection. A declaration names no request that is safe to try, so this asks only
//! for the head of the base URL.

use http::StatusCode;
use onceward_runtime::checkup::Findings;

use super::Connection;
use crate::client;

impl Connection {
    pub(super) async fn examine(&self, findings: &mut Findings) {
        let mut request = self.client.head(self.endpoint()).timeout(self.timeout);
        for (name, value) in self.plain_headers() {
            request = request.header(name, value);
        }
        let status = match request.headers(self.secret_headers.clone()).send().await {
            Ok(reply) => reply.status(),
            Err(error) => return findings.failed("connection", client::failure(&error).message),
        };
        let answered = format!("HEAD of the base URL got {status}");
        let is_down = status.is_server_error() && status != StatusCode::NOT_IMPLEMENTED;
        if status == StatusCode::UNAUTHORIZED {
            findings.failed("connection", format!("{answered}; check the connection's `headers`"));
        } else if status.is_redirection() {
            findings.warning("connection", format!("{answered}, and no redirect is ever followed"));
        } else if is_down || status == StatusCode::FORBIDDEN {
            findings.warning("connection", answered);
        } else {
            findings.passed("connection", format!("the server answers: {answered}"));
        }
        findings.unchecked(
            "rights",
            "whether the API takes the declared requests, since none was sent",
        );
    }
}
