//! What only a second tenant, or a held session, can show. The rest is tested through the binary.

use std::time::Duration;

use super::*;
use crate::SessionConfig;

fn browser(cap: usize) -> Browser {
    Browser::start(Config { sessions: SessionConfig { cap, ..Default::default() }, ..Default::default() }).unwrap()
}

fn call_of(tenant: &str) -> Call {
    Call { tenant: Tenant::new(tenant), ..Call::new(Duration::from_secs(60)) }
}

async fn names(browser: &Browser, call: &Call) -> Vec<String> {
    browser.sessions(call).await.unwrap().iter().map(|overview| overview.id.to_string()).collect()
}

#[tokio::test]
async fn a_tenant_neither_sees_nor_evicts_the_sessions_of_another() {
    let (browser, ann, bob) = (browser(4), call_of("ann"), call_of("bob"));
    for id in ["a", "b", "c"] {
        browser.session(id, IfMissing::Start, &ann).await.unwrap();
    }
    assert_eq!(browser.session("a", IfMissing::Refuse, &bob).await.err().unwrap().code(), Code::UnknownSession);
    assert!(!browser.close_session("a", &bob).await.unwrap());
    for number in 0..20 {
        browser.session(&number.to_string(), IfMissing::Start, &bob).await.unwrap();
    }
    assert_eq!(names(&browser, &ann).await, ["a", "b", "c"]);
    assert_eq!(names(&browser, &bob).await, ["19"]);
}

#[tokio::test]
async fn a_session_in_use_is_evicted_last_and_callers_who_left_hold_nobody_up() {
    let (browser, call) = (browser(2), call_of("ann"));
    let held = browser.session("held", IfMissing::Start, &call).await.unwrap();
    let brief = call.within(Duration::from_millis(5));
    assert_eq!(browser.session("held", IfMissing::Start, &brief).await.err().unwrap().code(), Code::Timeout);
    for id in ["idle", "new"] {
        browser.session(id, IfMissing::Start, &call).await.unwrap();
    }
    assert_eq!(names(&browser, &call).await, ["held", "new"]);
    drop(held);
    browser.session("held", IfMissing::Refuse, &call).await.unwrap();
}
