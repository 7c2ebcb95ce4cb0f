//! Everything that holds state or does I/O.

mod browser;
mod budget;
mod cache;
mod call;
mod chrome;
mod cluster;
mod config;
mod cpu;
mod crawler;
mod crawls;
mod error;
mod extensions;
mod faults;
pub mod fetcher;
mod filter_lists;
mod host_limiter;
mod pdf;
mod profile;
mod renderer;
mod renderer_pool;
mod root;
mod routes;
mod session;
mod sessions;
mod state_dir;
mod store;
mod supervisor;
mod tab;
mod tap;
mod tenancy;

pub use browser::{
    Browser, Capture, Content, Download, LlmsTxt, Open, Opened, RobotsTxt, Scripts, SearchService, Source, Wait,
};
pub use budget::{Budget, Reservation};
pub use cache::Cache;
pub use call::{Call, Progress};
pub use chrome::{Choice, ChromeTab, ImageType, Mouse, Shot, Summons, find_chrome_program};
pub use cluster::NatsUrl;
pub use config::{AddonConfig, ChromeConfig, Config, FetchConfig, NatsConfig, RenderConfig, SessionConfig};
pub use cpu::Cpu;
pub use crawler::{Counts, CrawledPage, Ending, Goal, Plan, Skipped, Stop, crawl_metrics};
pub use crawls::{Crawl, Job};
pub use error::{Code, Error};
pub use extensions::Described;
pub use fetcher::{Fetcher, Manner};
pub use gleaner_addons::Tally;
pub use gleaner_wire::{
    Action, Answer, Button, Cargo, Entry, Errand, Gesture, Navigation, Press, Prompt, PromptKind, Ready,
};
pub use pdf::{PDF_WORKER_ARGUMENT, Pdf};
pub use profile::{Credentials, Profile};
pub use renderer::{WORKER_ARGUMENT, try_worker};
pub use root::Root;
pub use routes::{Approvals, Asker, Export, Got, Library, Listing, Prepared, Refresh, Site, Via, Wish, Yield};
pub use session::{Direction, Effects, Overview, Session, Sight, Step, TabSummary, Vet};
pub use sessions::{IfMissing, Setup};
pub use state_dir::find as find_state_dir;
pub use store::{Earlier, Hit, JobKind, JobState, Kept, Listed, Record, StoredJob};
pub use supervisor::{Address, Backoff, Child};
pub use tab::{Awake, Function, Tab, Turn};
pub use tap::{Exchange, Route, Rules, Tap};
pub use tenancy::{Share, Shares, Tenant};
