//! 256 sessions, of which 16 have a live React tab, stay under 400 MiB and use no CPU at rest.

use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::client::Client;
use crate::site::{Response, Site};
use crate::{Outcome, Size, milliseconds, pages};

/// The default of `--js-max-live`.
const LIVE_TABS: usize = 16;
const MOST_MEBIBYTES: f64 = 400.0;

/// Long enough for the pool to let its surplus workers go.
const COOLING: Duration = Duration::from_secs(3);
const REST: Duration = Duration::from_secs(10);
/// A thousandth of a core: a stray wake-up, and not a timer that ticks.
const MOST_CPU: Duration = Duration::from_millis(10);

pub fn measure(size: Size) -> Outcome {
    let sessions = size.pick(256, 20);
    let (site, mut client) = (Site::start(), Client::start()?);
    site.serve(
        "/",
        Response::html("<!doctype html><title>Order</title><div id=app></div><script src=/app.js></script>"),
    );
    // It has an interval running, as most applications do.
    site.serve("/app.js", Response::script(pages::bundle("tests/apps/react_order.jsx")?));
    // Every session runs the application, so all but the last few have been evicted by the end.
    for session in (0..sessions).map(|number| number.to_string()) {
        client.call("read", json!({"session": session, "url": site.url("/"), "mode": "full"}), "Baskets: 0")?;
        client.call("interact", json!({"session": session, "selector": "#more"}), "Baskets: 1")?;
    }
    let live = client.call("session", json!({"action": "list"}), "")?.matches("\"live_js\":true").count();
    sleep(COOLING);
    let before = client.usage()?;
    sleep(REST);
    let after = client.usage()?;
    let cpu = after.cpu.saturating_sub(before.cpu);
    // The oldest of the live tabs still has its state.
    client.call(
        "interact",
        json!({"session": (sessions - LIVE_TABS).to_string(), "selector": "#more"}),
        "Baskets: 2",
    )?;

    println!("  {sessions} sessions, {live} live tabs, {} processes", after.processes);
    println!("  {:.0} MiB of PSS (at most {MOST_MEBIBYTES})", after.mebibytes);
    println!("  {:.2} ms of CPU in {} s at rest", milliseconds(cpu), REST.as_secs());
    Ok(live == LIVE_TABS && after.mebibytes < MOST_MEBIBYTES && cpu <= MOST_CPU)
}
