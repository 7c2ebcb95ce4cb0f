//! The tools that answer with a record about one page. Each gets the page, asks an `Inspector`, and fills a `Record`.

mod browse;
mod console;
mod controls;
mod data;
mod extract;
mod find;
mod forms;
mod links;
mod record;
mod requests;
pub mod selectors;
mod site;
mod survey;

pub use browse::Browse;
pub use console::Console;
pub use controls::Controls;
pub use data::Data;
pub use extract::Extract;
pub use find::Find;
pub use forms::Forms;
pub use links::Links;
pub use record::Record;
pub use requests::Requests;
pub use selectors::path;
pub use site::Site;
pub use survey::{Survey, shown_address};
