//! Tests of the importer, in one binary so that they link once.

mod broken;
mod files;
mod mcp;
mod names;
mod replies;
mod requests;
mod schemas;
mod servers;
mod support;
mod swagger;
mod types;
