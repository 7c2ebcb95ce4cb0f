//! The top of the supervision tree.

use std::time::Duration;

use ractor::{Actor, ActorId, ActorProcessingErr, ActorRef, ActorRuntime, SupervisionEvent};

use crate::Error;
use crate::supervisor::Child;

/// How long children get to stop by themselves before they are killed.
const STOP_TIMEOUT: Duration = Duration::from_secs(2);

/// Keeps the permanent actors running. Dropping it stops them all.
pub struct Root(ActorRef<Start>);

impl Root {
    /// Starts the tree on the current tokio runtime, without waiting: messages wait for their actor.
    pub fn start(children: Vec<Child>) -> Result<Root, Error> {
        let (root, _) = ActorRuntime::spawn_instant(None, RootActor, children)
            .map_err(|error| Error::internal(format!("the actors did not start: {error}")))?;
        Ok(Root(root))
    }

    /// Stops every actor, and waits until they have stopped.
    pub async fn shutdown(&self) {
        let _ = self.0.stop_and_wait(None, Some(STOP_TIMEOUT * 2)).await;
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        self.0.stop(None);
    }
}

struct RootActor;

/// Start the child with this index.
struct Start(usize);

struct Slot {
    child: Child,
    running: Option<ActorId>,
}

impl Actor for RootActor {
    type Msg = Start;
    type State = Vec<Slot>;
    type Arguments = Vec<Child>;

    async fn pre_start(&self, myself: ActorRef<Start>, children: Vec<Child>) -> Result<Vec<Slot>, ActorProcessingErr> {
        for index in 0..children.len() {
            myself.cast(Start(index))?;
        }
        Ok(children.into_iter().map(|child| Slot { child, running: None }).collect())
    }

    async fn handle(
        &self,
        myself: ActorRef<Start>,
        Start(index): Start,
        slots: &mut Vec<Slot>,
    ) -> Result<(), ActorProcessingErr> {
        let slot = &mut slots[index];
        match slot.child.start(myself.get_cell()).await {
            Ok(actor) => slot.running = Some(actor.get_id()),
            Err(error) => slot.restart(&myself, index, &error.to_string()),
        }
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        myself: ActorRef<Start>,
        event: SupervisionEvent,
        slots: &mut Vec<Slot>,
    ) -> Result<(), ActorProcessingErr> {
        let (actor, reason) = match event {
            SupervisionEvent::ActorFailed(actor, error) => (actor, error.to_string()),
            SupervisionEvent::ActorTerminated(actor, _, reason) => (actor, reason.unwrap_or_else(|| "stopped".into())),
            _ => return Ok(()),
        };
        if let Some(index) = slots.iter().position(|slot| slot.running == Some(actor.get_id())) {
            slots[index].restart(&myself, index, &reason);
        }
        Ok(())
    }

    async fn post_stop(&self, myself: ActorRef<Start>, slots: &mut Vec<Slot>) -> Result<(), ActorProcessingErr> {
        // Tells callers that no further incarnation will come.
        slots.clear();
        myself.stop_children_and_wait(None, Some(STOP_TIMEOUT)).await;
        Ok(())
    }
}

impl Slot {
    fn restart(&mut self, root: &ActorRef<Start>, index: usize, reason: &str) {
        self.running = None;
        root.send_after(self.child.backoff.failed(reason), move || Start(index));
    }
}

#[cfg(test)]
mod tests {
    use ractor::RpcReplyPort;

    use super::*;
    use crate::{Call, Code};

    /// Counts its messages, and panics on request.
    struct Counter;

    enum Message {
        Count(RpcReplyPort<u32>),
        Panic(#[expect(dead_code)] RpcReplyPort<u32>),
    }

    impl Actor for Counter {
        type Msg = Message;
        type State = u32;
        type Arguments = ();

        async fn pre_start(&self, _: ActorRef<Message>, (): ()) -> Result<u32, ActorProcessingErr> {
            Ok(0)
        }

        async fn handle(
            &self,
            _: ActorRef<Message>,
            message: Message,
            count: &mut u32,
        ) -> Result<(), ActorProcessingErr> {
            let Message::Count(caller) = message else { panic!("as asked") };
            *count += 1;
            let _ = caller.send(*count);
            Ok(())
        }
    }

    #[tokio::test]
    async fn a_panic_fails_one_call_and_restarts_one_actor() {
        let (fragile, first) = Child::new("fragile", |_| (Counter, ()));
        let (steady, second) = Child::new("steady", |_| (Counter, ()));
        let root = Root::start(vec![first, second]).unwrap();
        let call = Call::new(Duration::from_secs(30));
        for round in 1..=3 {
            let (crashed, queued) =
                tokio::join!(fragile.ask(&call, Message::Panic), fragile.ask_again_if_lost(Message::Count));
            assert_eq!(crashed.unwrap_err().code(), Code::Internal);
            assert_eq!(queued.unwrap(), 1);
            assert_eq!(steady.ask(&call, Message::Count).await.unwrap(), round);
        }
        root.shutdown().await;
        assert_eq!(steady.ask(&call, Message::Count).await.unwrap_err().code(), Code::Busy);
    }
}
