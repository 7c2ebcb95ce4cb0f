//! The worker process: one thread reads from the server, and one renders page after page.

use std::process::ExitCode;
use std::rc::Rc;
use std::thread;

use gleaner_wire::{Ready, ToServer, ToWorker};

use crate::habits::Habits;
use crate::link::{self, Inbox, Link};
use crate::realm::Realm;
use crate::{page, quickjs, sandbox};

const SCRIPT_STACK: usize = 16 << 20;

/// Runs this process as a worker on its standard input and output, until the input closes.
pub fn run_worker() -> ExitCode {
    let ready = sandbox::seal();
    let (reader, inbox) = link::open();
    let renderer = thread::Builder::new().stack_size(SCRIPT_STACK).spawn(move || {
        // The server learns of a panic from the closed pipe.
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| serve(inbox, ready)));
        std::process::exit(1)
    });
    if renderer.is_err() {
        return ExitCode::FAILURE;
    }
    // Returning ends the process, and with it a script that cannot be interrupted.
    reader.run();
    ExitCode::SUCCESS
}

fn serve(inbox: Inbox, ready: Ready) -> Option<()> {
    let link = Rc::new(Link::new(inbox));
    let (mut greeting, mut habits) = (ToServer::Ready(ready), Habits::default());
    loop {
        let make_realm = || Realm::new(link.clone());
        habits = quickjs::with_runtime(make_realm, |realm| {
            realm.prepare().ok()?;
            link.send(&greeting);
            habits.prepare(realm);
            let load = link.next_load()?;
            link.send(&ToServer::Started);
            sandbox::limit_memory(load.limits.memory);
            if load.stays_live {
                quickjs::collect_sooner();
            }
            let mut rendered = page::render(realm, load);
            loop {
                if !link.is_unloading() {
                    link.send(&ToServer::Rendered(Box::new(rendered)));
                }
                realm.share_bytecode();
                let ToWorker::Resume(resume) = link.pause()? else { return Some(Habits::of(realm)) };
                rendered = page::resume(realm, *resume);
            }
        })?;
        greeting = ToServer::Idle;
    }
}
