//! The `browser_*` tools, under the names and with the arguments of Playwright MCP's.
//!
//! Each is a [`Step`] that is written once, for both backends, over a `driver`: that holds the session, finds a `target`,
//! runs errands, and is `telling` what they changed. To add one, put it in [`STEPS`].

mod acting;
mod backend;
mod batch;
mod cookies;
mod driver;
mod filling;
mod folders;
mod logs;
mod navigation;
mod pixels;
mod reading;
mod routes;
mod storage;
mod tabs;
mod target;
mod telling;

use std::sync::LazyLock;

use driver::Driver;
pub use folders::Folders;
use gleaner_actors::{Call, Error};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Effect, Entry, Field, Need, Preset, Runner, Schema, Shape, Work, arguments, deserialize};
use crate::reply::Reply;
use crate::server::Server;

pub const PREFIX: &str = "browser_";
/// The name of the session of a client that names none, or its start.
pub const OWN_SESSION: &str = "browser";

const LOOKS: Effect = Effect { is_read_only: true, is_destructive: false, is_open_world: true };
const ACTS: Effect = Effect { is_read_only: false, is_destructive: true, is_open_world: true };
const ARRANGES: Effect = Effect { is_read_only: false, is_destructive: false, is_open_world: true };

/// The older names of arguments, each with today's.
const ALIASES: [(&str, &str); 4] =
    [("ref", "target"), ("selector", "target"), ("startRef", "startTarget"), ("endRef", "endTarget")];

pub static STEPS: [Entry; 58] = [
    usual::<navigation::Navigate>("browser_navigate", ARRANGES),
    usual::<navigation::Back>("browser_navigate_back", ARRANGES),
    usual::<navigation::Forward>("browser_navigate_forward", ARRANGES),
    usual::<navigation::Reload>("browser_reload", ARRANGES),
    usual::<navigation::WaitFor>("browser_wait_for", LOOKS),
    usual::<reading::Snapshot>("browser_snapshot", LOOKS),
    usual::<reading::Find>("browser_find", LOOKS),
    usual::<reading::SnapshotDiff>("browser_snapshot_diff", LOOKS),
    usual::<reading::Evaluate>("browser_evaluate", ACTS),
    usual::<acting::Click>("browser_click", ACTS),
    usual::<acting::Hover>("browser_hover", ARRANGES),
    usual::<filling::Type>("browser_type", ACTS),
    usual::<acting::PressKey>("browser_press_key", ACTS),
    usual::<filling::SelectOption>("browser_select_option", ACTS),
    usual::<acting::Drag>("browser_drag", ACTS),
    usual::<acting::Drop>("browser_drop", ACTS),
    usual::<filling::FileUpload>("browser_file_upload", ACTS),
    usual::<filling::FillForm>("browser_fill_form", ACTS),
    usual::<acting::HandleDialog>("browser_handle_dialog", ACTS),
    usual::<acting::Scroll>("browser_scroll", ARRANGES),
    usual::<batch::Batch>("browser_batch", ACTS),
    with_pixels::<pixels::MouseMove>("browser_mouse_move_xy", ARRANGES, Preset::BrowserAll),
    with_pixels::<pixels::MouseClick>("browser_mouse_click_xy", ACTS, Preset::BrowserAll),
    with_pixels::<pixels::MouseDrag>("browser_mouse_drag_xy", ACTS, Preset::BrowserAll),
    with_pixels::<pixels::MouseWheel>("browser_mouse_wheel", ARRANGES, Preset::BrowserAll),
    usual::<logs::ConsoleMessages>("browser_console_messages", LOOKS),
    usual::<logs::NetworkRequests>("browser_network_requests", LOOKS),
    further::<logs::NetworkRequest>("browser_network_request", LOOKS),
    with_pixels::<pixels::TakeScreenshot>("browser_take_screenshot", LOOKS, Preset::Browser),
    with_pixels::<pixels::PdfSave>("browser_pdf_save", LOOKS, Preset::BrowserAll),
    usual::<tabs::Tabs>("browser_tabs", ACTS),
    usual::<tabs::Close>("browser_close", ACTS),
    further::<tabs::Resize>("browser_resize", ARRANGES),
    further::<backend::Connect>("browser_connect", ARRANGES),
    further::<backend::Install>("browser_install", LOOKS),
    further::<backend::Status>("browser_status", LOOKS),
    further::<backend::GetConfig>("browser_get_config", LOOKS),
    further::<cookies::List>("browser_cookie_list", LOOKS),
    further::<cookies::Get>("browser_cookie_get", LOOKS),
    further::<cookies::Set>("browser_cookie_set", ACTS),
    further::<cookies::Delete>("browser_cookie_delete", ACTS),
    further::<cookies::Clear>("browser_cookie_clear", ACTS),
    further::<storage::local::List>("browser_localstorage_list", LOOKS),
    further::<storage::local::Get>("browser_localstorage_get", LOOKS),
    further::<storage::local::Set>("browser_localstorage_set", ACTS),
    further::<storage::local::Delete>("browser_localstorage_delete", ACTS),
    further::<storage::local::Clear>("browser_localstorage_clear", ACTS),
    further::<storage::session::List>("browser_sessionstorage_list", LOOKS),
    further::<storage::session::Get>("browser_sessionstorage_get", LOOKS),
    further::<storage::session::Set>("browser_sessionstorage_set", ACTS),
    further::<storage::session::Delete>("browser_sessionstorage_delete", ACTS),
    further::<storage::session::Clear>("browser_sessionstorage_clear", ACTS),
    further::<storage::StorageState>("browser_storage_state", LOOKS),
    further::<storage::SetStorageState>("browser_set_storage_state", ACTS),
    further::<routes::NetworkStateSet>("browser_network_state_set", ARRANGES),
    further::<routes::AddRoute>("browser_route", ARRANGES),
    further::<routes::RouteList>("browser_route_list", LOOKS),
    further::<routes::Unroute>("browser_unroute", ARRANGES),
];

/// The arguments of one of these tools, but for `session`. As with a [`Tool`](super::Tool), the agent reads the doc comments.
trait Step: DeserializeOwned + JsonSchema + Send + 'static {
    fn run(self, driver: &mut Driver) -> impl Future<Output = Result<Reply, Error>> + Send;
}

/// A step whose arguments have been checked.
pub struct Prepared(Box<dyn for<'a> FnOnce(&'a mut Driver<'_>) -> Work<'a> + Send>);

const fn entry<T: Step>(name: &'static str, effect: Effect, preset: Preset, needs: Need) -> Entry {
    let prepare =
        |arguments| deserialize::<T>(arguments).map(|step| Prepared(Box::new(|driver| Box::pin(step.run(driver)))));
    Entry {
        name,
        effect,
        preset,
        needs: Some(needs),
        schema: LazyLock::new(|| with_session(Schema::of::<T>())),
        runner: Runner::Step(prepare),
    }
}

const fn usual<T: Step>(name: &'static str, effect: Effect) -> Entry {
    entry::<T>(name, effect, Preset::Browser, Need::Scripts)
}

const fn further<T: Step>(name: &'static str, effect: Effect) -> Entry {
    entry::<T>(name, effect, Preset::BrowserAll, Need::Scripts)
}

const fn with_pixels<T: Step>(name: &'static str, effect: Effect, preset: Preset) -> Entry {
    entry::<T>(name, effect, preset, Need::Chrome)
}

fn with_session(mut schema: Schema) -> Schema {
    if let Shape::Struct(fields) = &mut schema.shape {
        let schema = Schema { description: String::new(), shape: Shape::String { may_be_empty: false } };
        fields.push(Field { name: "session".into(), is_required: false, is_forgiven: false, schema });
    }
    schema
}

/// One call of one of these tools.
pub async fn run(tool: &Entry, arguments: Map<String, Value>, server: &Server, call: &Call) -> Result<Reply, Error> {
    let work = async {
        let (Prepared(step), session) = prepare(tool, arguments)?;
        let mut driver = Driver::enter(session.unwrap_or_else(|| OWN_SESSION.into()), server, call).await?;
        let outcome = step(&mut driver).await;
        driver.finish(outcome)
    };
    // Our advice names tools as the agent knows them.
    let renamed = |text: &str| text.replace(PREFIX, &server.settings.browser.prefix);
    match work.await {
        Ok(reply) => Ok(Reply { notes: reply.notes.iter().map(|note| renamed(note)).collect(), ..reply }),
        Err(error) => Err(error.clone().with_fix(renamed(error.fix()))),
    }
}

/// The step, and the session that it names.
fn prepare(tool: &Entry, mut arguments: Map<String, Value>) -> Result<(Prepared, Option<String>), Error> {
    let Runner::Step(parse) = tool.runner else { return Err(Error::internal("the tool drives no tab")) };
    modernise(&mut arguments, tool.schema());
    let mut arguments = arguments::conform(arguments, tool.schema())?;
    let session = arguments.remove("session").and_then(|name| name.as_str().map(str::to_owned));
    Ok((parse(arguments)?, session))
}

/// Gives older arguments today's names. Recurses no deeper than the schema.
fn modernise(arguments: &mut Map<String, Value>, schema: &Schema) {
    let has = |name: &str| schema.fields().iter().any(|field| field.name == name);
    for (old, new) in ALIASES.into_iter().filter(|(_, new)| has(new)) {
        if let Some(value) =
            arguments.remove(old).filter(|_| arguments.get(new).is_none_or(|own| own.is_null() || own == ""))
        {
            arguments.insert(new.into(), value);
        }
    }
    if has("target") && !has("element") {
        arguments.remove("element");
    }
    for Field { name, schema, .. } in schema.fields() {
        if let (Shape::Array(item), Some(Value::Array(items))) = (&schema.shape, arguments.get_mut(name)) {
            items.iter_mut().filter_map(Value::as_object_mut).for_each(|members| modernise(members, item));
        }
    }
}

/// Fails unless every tool on offer has a name of its own that clients accept.
pub fn check_prefix(prefix: &str, tools: &[&Entry]) -> Result<(), Error> {
    if prefix == PREFIX {
        return Ok(());
    } else if prefix.len() > 32 || !prefix.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)) {
        return Err(Error::bad_input(
            "--prefix cannot begin the name of a tool",
            "use up to 32 letters, digits, _ and -",
        ));
    }
    let mut steps = tools.iter().filter(|tool| tool.is_step()).map(|tool| tool.name_with(prefix));
    match steps.find(|name| tools.iter().any(|other| !other.is_step() && other.name == name)) {
        Some(name) => Err(Error::bad_input(
            format!("with this --prefix, two tools are named {name}"),
            "choose another, or use --disable-tools",
        )),
        None => Ok(()),
    }
}
