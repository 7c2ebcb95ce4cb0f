//! Putting text, choices and files into a page's fields.

use gleaner_actors::{Code, Entry, Errand, Error, Gesture, Navigation};
use gleaner_dom::submission::File;
use gleaner_dom::{Dom, NodeId, Page, Tree};
use schemars::JsonSchema;
use serde::Deserialize;

use super::acting::landing;
use super::target::{Need, Target, check};
use super::{Driver, Step};
use crate::reply::Reply;
use crate::secrets::Secrets;
use crate::tools::interact::MOST_VALUE_BYTES;
use crate::tools::interact::aim::field_of;
use crate::tools::interact::plan::{choice, entry};
use crate::tools::session::{fill_in, guard};

const MOST_KEYS: usize = 1000;
const MOST_FIELDS: usize = 200;
const MOST_PASSWORDS: usize = 32;

/// Replaces the text of a field. {{NAME}} is a server's secret.
#[derive(Deserialize, JsonSchema)]
pub struct Type {
    #[serde(flatten)]
    target: Target,
    text: String,
    /// Then press Enter
    submit: Option<bool>,
    /// Add it key by key
    slowly: Option<bool>,
}

impl Step for Type {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let (page, element) = driver.find(&self.target.target, Need::Usable).await?;
        let (field, submits) = (field(&page, element)?, self.submit == Some(true));
        let text = driver.text_for(&page, field, self.text)?;
        if self.slowly != Some(true) {
            let gesture = if submits { Gesture::KeyPress("Enter".into()) } else { Gesture::Input };
            driver.act(field, Some(entry(page.dom(), field, text)?), gesture).await?;
        } else if text.chars().count() > MOST_KEYS {
            return Err(Error::bad_input(format!("text has more than {MOST_KEYS} characters"), "leave slowly out"));
        } else {
            // The field must be one that takes text, though these keys may be only a part of its value.
            if matches!(page.dom().tag(field).map(|tag| &**tag), Some("input" | "textarea")) {
                entry(page.dom(), field, String::new())?;
            }
            driver.act(field, None, Gesture::Typing(text + if submits { "\n" } else { "" })).await?;
        }
        driver.tell().await
    }
}

/// Chooses options of a select, by text or value.
#[derive(Deserialize, JsonSchema)]
pub struct SelectOption {
    #[serde(flatten)]
    target: Target,
    values: Vec<String>,
}

impl Step for SelectOption {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let (page, element) = driver.find(&self.target.target, Need::Usable).await?;
        let dom = page.dom();
        let select = field_of(&page, element).filter(|&field| dom.control_type(field).starts_with("select"));
        let select =
            select.ok_or_else(|| Error::bad_input("the element is not a select", "click it, and then its option"))?;
        check(&page, select, Need::Usable)?;
        if self.values.len() > MOST_FIELDS || (self.values.len() != 1 && dom.control_type(select) == "select-one") {
            return Err(Error::bad_input(
                "the list does not take that many options",
                "pass one, or for a multiple list up to 200",
            ));
        }
        let find = move || self.values.iter().map(|value| choice(page.dom(), select, value)).collect::<Result<_, _>>();
        let options = driver.compute(find).await??;
        driver.act(select, Some(Entry::Choices(options)), Gesture::Input).await?;
        driver.tell().await
    }
}

/// Fills in several fields, in order.
#[derive(Deserialize, JsonSchema)]
pub struct FillForm {
    fields: Vec<Field>,
}

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code, reason = "the page says what a field is, and its name is for the person who approves the call")]
struct Field {
    #[serde(flatten)]
    target: Target,
    #[schemars(required, extend("forgiven" = true))]
    name: Option<String>,
    #[schemars(required, extend("forgiven" = true))]
    r#type: Option<FieldType>,
    /// Text, an option, or true or false
    value: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum FieldType {
    Textbox,
    Checkbox,
    Radio,
    Combobox,
    Slider,
}

impl Step for FillForm {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        if self.fields.is_empty() || self.fields.len() > MOST_FIELDS {
            return Err(Error::bad_input(
                format!("fields has {} entries", self.fields.len()),
                format!("pass from 1 to {MOST_FIELDS}"),
            ));
        }
        for (index, Field { target, value, .. }) in self.fields.into_iter().enumerate() {
            fill(&target.target, value, driver).await.map_err(|error| {
                let earlier = if index > 0 { ", and those before it have been filled in" } else { "" };
                let own = Error::new(
                    error.code(),
                    format!("fields[{index}]: {}{earlier}", error.cause()),
                    error.fix().to_owned(),
                );
                error.detail().into_iter().fold(own, Error::with_detail)
            })?;
        }
        driver.tell().await
    }
}

async fn fill(target: &str, value: String, driver: &mut Driver<'_>) -> Result<(), Error> {
    let (page, element) = driver.find(target, Need::Usable).await?;
    let dom = page.dom();
    // A box that the page draws itself is ticked by a click.
    if let Some(state) = dom
        .attribute_named(element, "aria-checked")
        .filter(|_| !matches!(dom.control_type(element), "checkbox" | "radio"))
    {
        let is_wanted = value
            .to_lowercase()
            .parse::<bool>()
            .map_err(|_| Error::bad_input("the element is a box to tick", "pass true or false"))?;
        return if is_wanted == (state == "true") {
            Ok(())
        } else {
            driver.act(landing(&page, element), None, Gesture::Click).await
        };
    }
    let field = field(&page, element)?;
    let entry = match entry(dom, field, driver.text_for(&page, field, value)?)? {
        Entry::Choice(option) => Entry::Choices(vec![option]),
        other => other,
    };
    driver.act(field, Some(entry), Gesture::Input).await
}

fn field(page: &Page, element: NodeId) -> Result<NodeId, Error> {
    let field = field_of(page, element);
    let field = field.ok_or_else(|| {
        Error::bad_input("the element takes no value", "name a field, or click this and use browser_press_key")
    })?;
    if page.dom().control_type(field) == "file" {
        return Err(Error::bad_input("the field takes files", "click it, and use browser_file_upload"));
    }
    check(page, field, Need::Usable).map(|()| field)
}

/// Answers the open file chooser, or fills the page's only file field. No paths cancels.
#[derive(Deserialize, JsonSchema)]
pub struct FileUpload {
    paths: Option<Vec<String>>,
}

impl Step for FileUpload {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let files = driver.uploads(self.paths).await?;
        let page = driver.look().await?;
        let dom = page.dom();
        let (input, takes_several) = match driver.session.chooser() {
            Some(takes_several) => (None, takes_several),
            None => {
                let mut inputs = page
                    .subtree(Dom::DOCUMENT)
                    .filter(|&node| dom.control_type(node) == "file" && !dom.is_disabled(node));
                let only = inputs.next().filter(|_| inputs.next().is_none() && !files.is_empty());
                let input =
                    only.ok_or_else(|| Error::bad_input("no file chooser is open", "first click what opens it"))?;
                (Some(input), dom.attribute_named(input, "multiple").is_some())
            }
        };
        match input {
            _ if files.len() > 1 && !takes_several => {
                return Err(Error::bad_input("the field takes one file", "pass one path"));
            }
            Some(input) => driver.act(input, Some(Entry::Files(files)), Gesture::Input).await?,
            None => driver.run(Errand::Pick(files)).await?,
        }
        driver.tell().await
    }
}

impl Driver<'_> {
    pub async fn uploads(&self, paths: Option<Vec<String>>) -> Result<Vec<File>, Error> {
        let folders = self.server.folders.clone();
        self.compute(move || folders.uploads(&paths.unwrap_or_default())).await?
    }

    /// What goes into a field for `text`, which may name a secret. From now on, a password is kept out of replies.
    fn text_for(&mut self, page: &Page, field: NodeId, text: String) -> Result<String, Error> {
        if text.len() > MOST_VALUE_BYTES {
            return Err(Error::bad_input(format!("the text is longer than {MOST_VALUE_BYTES} bytes"), "shorten it"));
        }
        if let Some(secret) = fill_in(&text, &page.source.url, &mut self.session, self.server)? {
            return self.check_place_of_secret(page, field, &secret).map(|()| secret);
        }
        if self.session.refs().lock().is_secret(page, field) && !text.is_empty() {
            // A plain word would be masked in the page's own text and markup too.
            if text.len() >= 6 && !text.chars().all(char::is_alphabetic) {
                let mut secrets = Secrets::default();
                secrets.add(&text);
                self.session.conceal(secrets.spellings());
            }
            let passwords = self.session.passwords();
            passwords.insert(0, text.clone());
            passwords.truncate(MOST_PASSWORDS);
        }
        Ok(text)
    }

    /// Chrome sends a form without asking us, and its frames may be another origin's.
    fn check_place_of_secret(&self, page: &Page, field: NodeId, secret: &str) -> Result<(), Error> {
        let dom = page.dom();
        if self.session.is_in_chrome() && page.ancestors(field).any(|above| dom.is_frame(above)) {
            return Err(Error::new(
                Code::Blocked,
                "a secret is not typed into one of Chrome's frames",
                "navigate to the frame's own address",
            ));
        }
        let action =
            dom.form_owner(field).and_then(|form| page.base_url().join(dom.attribute_named(form, "action")?).ok());
        let sending = action
            .filter(|url| url.has_host())
            .map(|url| Navigation { url, post: Some((String::new(), secret.into())) });
        sending.map_or(Ok(()), |sending| guard(&sending, &self.session, self.server).map(drop))
    }
}
