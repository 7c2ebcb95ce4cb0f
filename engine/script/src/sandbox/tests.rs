//! A seal is for good, so the test runs itself again as a child and reads what that child could do.

use std::fs::File;
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::{env, thread};

const LISTENER: &str = "GLEANER_SANDBOX_TEST_LISTENER";

#[test]
fn a_sealed_process_can_only_compute() {
    let program = env::current_exe().unwrap();
    if let Ok(listener) = env::var(LISTENER) {
        return report_from_child(&program, &listener);
    }
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let output = Command::new(program)
        .args(["a_sealed_process_can_only_compute", "--nocapture", "--test-threads=1"])
        .env(LISTENER, listener.local_addr().unwrap().to_string())
        .output()
        .unwrap();
    expect_test::expect![[r#"
        open: read-file write-file tcp-connect tcp-listen udp unix spawn thread small-allocation large-allocation
        sealed: thread small-allocation
        exec: Unsupported
    "#]]
    .assert_eq(&String::from_utf8_lossy(&output.stderr));
}

fn report_from_child(program: &Path, listener: &str) {
    eprintln!("open: {}", abilities(program, listener));
    assert!(super::seal().seccomp);
    super::limit_memory(1 << 20);
    eprintln!("sealed: {}", abilities(program, listener));
    eprintln!("exec: {:?}", Command::new(program).arg("--list").exec().kind());
    std::process::exit(0);
}

/// The names of the attempts that succeed.
fn abilities(program: &Path, listener: &str) -> String {
    let scratch = env::temp_dir().join(format!("gleaner-sandbox-{}", std::process::id()));
    let on_engine_thread = |work: fn() -> bool| {
        thread::Builder::new().stack_size(16 << 20).spawn(work).is_ok_and(|thread| thread.join().unwrap())
    };
    let attempts = [
        ("read-file", File::open(program).is_ok()),
        ("write-file", File::create(&scratch).inspect(|_| drop(std::fs::remove_file(&scratch))).is_ok()),
        ("tcp-connect", TcpStream::connect(listener).is_ok()),
        ("tcp-listen", TcpListener::bind("127.0.0.1:0").is_ok()),
        ("udp", UdpSocket::bind("127.0.0.1:0").is_ok()),
        ("unix", UnixDatagram::unbound().is_ok()),
        ("spawn", Command::new(program).arg("--list").output().is_ok()),
        ("thread", on_engine_thread(|| true)),
        ("small-allocation", on_engine_thread(|| can_allocate(32 << 20))),
        ("large-allocation", on_engine_thread(|| can_allocate(512 << 20))),
    ];
    Vec::from_iter(attempts.iter().filter(|(_, worked)| *worked).map(|(name, _)| *name)).join(" ")
}

fn can_allocate(bytes: usize) -> bool {
    let mut buffer = Vec::<u8>::new();
    let outcome = buffer.try_reserve_exact(bytes);
    std::hint::black_box(buffer);
    outcome.is_ok()
}
