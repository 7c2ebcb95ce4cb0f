//! What filter lists and extensions cost, beside a server with neither. It needs Debian's uBlock Origin.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::client::{Client, gleaner};
use crate::side_by_side::{Sites, turns};
use crate::{Outcome, Size, median, milliseconds};

const UBLOCK: &str = "/usr/share/chromium/extensions/ublock-origin";
const KINDS: [&str; 5] = ["article", "manual", "react", "vue", "lit"];
/// As many as uBlock Origin Lite has.
const RULES: usize = 18_000;

pub fn measure(size: Size) -> Outcome {
    let (folder, sites) = (tempfile::tempdir()?, Sites::new()?);
    let easylist = fs::read_to_string(format!("{UBLOCK}/assets/thirdparties/easylist/easylist.txt"))?;
    let [list, ruleset] = ["easylist.txt", "ruleset"].map(|name| folder.path().join(name));
    fs::write(&list, &easylist)?;
    write_ruleset(&ruleset, &easylist)?;
    let setups = [None, Some(("--filter-list", &*list)), Some(("--extension", &*ruleset))];
    let start = |setup: Option<(&str, &Path)>| {
        let mut command = gleaner()?;
        setup.into_iter().for_each(|(flag, path)| _ = command.arg(flag).arg(path));
        Client::start_from(command.args(["--log-level", "error", "--state-dir"]).arg(folder.path()))
    };
    // EasyList spares 127.0.0.1 its generic rules.
    let origin = sites.new_origin_on(2, Duration::ZERO)?;
    let read = |client: &mut Client, kind: &str| {
        let (page, started) = (origin.page(kind), Instant::now());
        let mode = if KINDS[..2].contains(&kind) { "article" } else { "full" };
        client.call("read", json!({"url": page.url, "mode": mode, "max_tokens": 200_000}), &page.expected[0])?;
        Outcome::Ok(milliseconds(started.elapsed()))
    };
    let first_read = |setup| {
        let started = Instant::now();
        let mut client = start(setup)?;
        read(&mut client, "article").map(|_| (client, milliseconds(started.elapsed())))
    };

    let mut starts = [const { Vec::new() }; 3];
    for index in turns(&[0, 1, 2], size.pick(9, 1)) {
        starts[index].push(first_read(setups[index])?.1);
    }
    let [plain, listed, ruled] = starts.map(median);
    println!("Start to a first read: {plain:.0} ms; with EasyList {listed:.0} ms; with {RULES} rules {ruled:.0} ms");
    let mut holds = listed - plain <= 150.0 && ruled - plain <= 100.0;

    let mut clients = [start(setups[0])?, start(setups[1])?];
    for kind in KINDS {
        let mut times = [const { Vec::new() }; 2];
        for index in turns(&[0, 1], size.pick(60, 2)) {
            std::thread::sleep(Duration::from_millis(15));
            times[index].push(read(&mut clients[index], kind)?);
        }
        let [plain, listed] = times.map(median);
        println!("{kind}: {plain:.2} ms; with EasyList {listed:.2} ms, {:+.0}%", (listed / plain - 1.0) * 100.0);
        holds &= listed <= plain * 1.15;
    }
    println!(
        "With EasyList the server and its workers take {:.0} MiB, and without {:.0}",
        clients[1].usage()?.mebibytes,
        clients[0].usage()?.mebibytes
    );

    for which in ["first", "second"] {
        let (mut client, started) = first_read(Some(("--extension", Path::new(UBLOCK))))?;
        let article = median((0..size.pick(25, 2)).map(|_| read(&mut client, "article")).collect::<Outcome<_>>()?);
        let memory = client.usage()?.mebibytes;
        println!(
            "uBlock Origin's {which} start: {started:.0} ms; then an article in {article:.1} ms, and {memory:.0} MiB"
        );
        client.finish()?;
    }
    Ok(holds)
}

/// An extension whose rules are EasyList's plainest.
fn write_ruleset(folder: &Path, easylist: &str) -> Outcome<()> {
    let filters =
        easylist.lines().filter(|line| line.starts_with("||") && line.is_ascii() && !line.contains(['$', '*']));
    let rule = |(id, filter)| {
        let condition = json!({"urlFilter": filter, "resourceTypes": ["script", "xmlhttprequest", "sub_frame"]});
        json!({"id": id, "priority": 10, "action": {"type": "block"}, "condition": condition})
    };
    let rules = Vec::from_iter((1..=RULES).zip(filters).map(rule));
    assert_eq!(rules.len(), RULES);
    let resources = json!({"rule_resources": [{"id": "all", "enabled": true, "path": "rules.json"}]});
    let manifest =
        json!({"manifest_version": 3, "name": "Rules", "version": "1", "declarative_net_request": resources});
    fs::create_dir(folder)?;
    fs::write(folder.join("rules.json"), json!(rules).to_string())?;
    Ok(fs::write(folder.join("manifest.json"), manifest.to_string())?)
}
