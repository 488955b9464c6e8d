//! An HTTP server that says what the test tells it to.

use std::ops::Deref;

use serde_json::Value;

use crate::{Answer, Fault, FaultProxy, Port};

/// A [`FaultProxy`] with nothing behind it: a request that no rule answers has its connection closed.
pub struct ScriptedServer {
    proxy: FaultProxy,
    _nothing: Port,
}

impl ScriptedServer {
    pub fn start() -> Self {
        let nothing = Port::reserve();
        Self { proxy: FaultProxy::http(&format!("http://{nothing}")), _nothing: nothing }
    }

    /// Answers every request for `path`, and gives its URL.
    pub fn serve(&self, path: &'static str, answer: Answer) -> String {
        self.always(move |request| request.path == path, Fault::Answer(answer));
        format!("{}{path}", self.url())
    }

    /// Answers the next requests with `bodies`, in order.
    pub fn replies(&self, bodies: impl IntoIterator<Item = Value>) {
        for body in bodies {
            self.once(|_| true, Fault::Answer(Answer::status(200).body(body.to_string())));
        }
    }
}

impl Deref for ScriptedServer {
    type Target = FaultProxy;

    fn deref(&self) -> &FaultProxy {
        &self.proxy
    }
}
