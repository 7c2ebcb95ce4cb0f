//! Tests of the tree, the parser, selectors and the cascade, through the crate's public interface.

mod capture;
mod cascade;
mod charset;
mod forms;
mod hiding;
mod limits;
mod live;
mod opening;
mod page;
mod parsing;
mod selectors;
mod snapshot;
mod submission;
mod support;
mod tree;
mod xml;
