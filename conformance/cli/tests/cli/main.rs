//! The binary, run as its users run it.

mod adapter;
mod jjson_tool;
mod support;
mod tdbin_adapter;
mod tdbin_tool;
mod usage;
