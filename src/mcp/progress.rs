//! Tells a client that asked how far its call has got.

use std::convert::Infallible;
use std::time::Duration;

use gleaner_actors::Progress;
use rmcp::model::{ProgressNotificationParam, ProgressToken};
use rmcp::{Peer, RoleServer};
use tokio::sync::watch;

const INTERVAL: Duration = Duration::from_millis(500);

/// Says nothing until the work first reports, and from then on speaks at every interval.
pub async fn relay(
    token: ProgressToken,
    mut progress: watch::Receiver<Progress>,
    client: &Peer<RoleServer>,
) -> Infallible {
    if progress.changed().await.is_ok() {
        for round in 1_u32.. {
            tokio::time::sleep(INTERVAL).await;
            let Progress { steps, counts } = *progress.borrow();
            // The figure must rise even while a slow site gives nothing, and its fraction sees to that.
            let figure = steps as f64 + f64::from(round) / f64::from(round + 1000);
            let message = format!("{} read, {} queued, {} failed", counts.read, counts.queued, counts.failed);
            let _ = client
                .notify_progress(ProgressNotificationParam::new(token.clone(), figure).with_message(message))
                .await;
        }
    }
    std::future::pending().await
}
