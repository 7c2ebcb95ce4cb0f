use tokio::sync::oneshot::{self, Receiver};

use super::*;

const SMALL: Pace = Pace { quota: None, slots: 2, page_slots: 1, linger: Duration::from_hours(1) };

async fn start(pace: Pace) -> HostLimiter {
    HostLimiter(Actor::spawn(None, HostActor(pace), Instant::now()).await.unwrap().0)
}

fn ask(limiter: &HostLimiter, lane: Lane) -> Receiver<Permit> {
    ask_as("ann", limiter, lane)
}

fn ask_as(tenant: &str, limiter: &HostLimiter, lane: Lane) -> Receiver<Permit> {
    let (caller, permit) = oneshot::channel();
    limiter.admit(Tenant::new(tenant), lane, caller.into());
    permit
}

/// On the tests' single thread, the limiter has emptied its mailbox by the time that a timer fires.
async fn is_waiting(permit: &mut Receiver<Permit>) -> bool {
    tokio::time::timeout(Duration::from_millis(10), permit).await.is_err()
}

#[tokio::test]
async fn pages_cannot_take_every_slot_and_documents_go_first() {
    let limiter = start(SMALL).await;
    let poll = ask(&limiter, Lane::Page).await.unwrap();
    let mut second_poll = ask(&limiter, Lane::Page);
    let document = ask(&limiter, Lane::Document).await.unwrap();
    let mut second_document = ask(&limiter, Lane::Document);
    assert!(is_waiting(&mut second_document).await);

    drop(poll);
    let _held = second_document.await.unwrap();
    assert!(is_waiting(&mut second_poll).await);
    drop(document);
    assert!(second_poll.await.is_ok());
}

#[tokio::test]
async fn a_tenant_that_fills_every_slot_keeps_no_other_waiting() {
    let limiter = start(SMALL).await;
    let mut flood = Vec::from_iter((0..9).map(|_| ask(&limiter, Lane::Document)));
    assert!(is_waiting(&mut flood[2]).await);
    let lanes = [Lane::Document, Lane::Page, Lane::Crawl(Duration::ZERO)];
    flood.extend(lanes.map(|lane| ask(&limiter, lane)));
    for lane in lanes.repeat(2) {
        assert!(!is_waiting(&mut ask_as("bob", &limiter, lane)).await);
    }
    assert!(is_waiting(&mut flood[2]).await);
}

#[tokio::test]
async fn the_quota_is_spent_only_on_callers_that_stayed() {
    let config = FetchConfig { rate_limit: Some(1e-9), rate_burst: 2, ..FetchConfig::default() };
    let limiter = start(Pace::new(&config).unwrap()).await;
    for _ in 0..2 {
        drop(ask(&limiter, Lane::Document));
        assert!(ask(&limiter, Lane::Document).await.is_ok());
    }
    assert!(is_waiting(&mut ask(&limiter, Lane::Document)).await);
}

#[tokio::test]
async fn a_pause_holds_callers_until_it_ends() {
    let limiter = start(SMALL).await;
    let until = Instant::now() + Duration::from_millis(30);
    limiter.pause(until);
    assert!(ask(&limiter, Lane::Document).await.is_ok());
    assert!(Instant::now() >= until);
}

#[tokio::test]
async fn it_stops_once_nothing_is_open() {
    let limiter = start(Pace { linger: Duration::from_millis(200), ..SMALL }).await;
    let permit = ask(&limiter, Lane::Document).await.unwrap();
    assert!(limiter.0.wait(Some(Duration::from_millis(450))).await.is_err());
    drop(permit);
    limiter.0.wait(Some(Duration::from_secs(60))).await.unwrap();
    assert!(!limiter.is_running());
}

#[test]
fn a_rate_that_is_no_positive_number_is_refused() {
    let pace =
        |rate| Pace::new(&FetchConfig { rate_limit: Some(rate), rate_burst: u32::MAX, ..FetchConfig::default() });
    assert!([-1.0, f64::NAN].into_iter().all(|rate| pace(rate).is_err()));
    assert!([0.0, 1e-300, f64::INFINITY].into_iter().all(|rate| pace(rate).is_ok()));
}
