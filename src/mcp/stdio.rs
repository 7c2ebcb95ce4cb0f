//! MCP over standard input and output.

use std::sync::Arc;
use std::time::Duration;

use gleaner_actors::Tenant;
use rmcp::ServiceExt;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::{Handler, lines, streams};
use crate::server::Server;

/// How long calls in flight may go on after the input has closed, so that piped requests get their answers.
const LINGER: Duration = Duration::from_secs(2);

/// Serves one client until it hangs up: with our tools, or with those of `site`.
pub async fn serve(server: Arc<Server>, site: Option<Url>) {
    let hung_up = CancellationToken::new();
    let (input, output) = streams::open();
    let (transport, writer) = lines::Lines::new(input, output, hung_up.clone());
    let conversation = async {
        match (Handler { site, ..Handler::new(&server, &Tenant::default()) }).serve(transport).await {
            Ok(running) => drop(running.waiting().await),
            Err(error) => tracing::debug!(%error, "the client left before its first request"),
        }
        let _ = writer.await;
    };
    let out_of_patience = async {
        hung_up.cancelled().await;
        tokio::time::sleep(LINGER).await;
    };
    tokio::select! {
        () = conversation => {}
        () = out_of_patience => {}
    }
}
