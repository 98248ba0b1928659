//! The binary, run as its users run it.

mod action;
mod adapter;
mod broken_adapters;
mod campaign;
mod cleanup;
mod compare;
mod files;
mod fuzz;
mod guided;
mod init;
mod jjson_tool;
mod reports;
mod stress;
mod support;
mod tdbin_adapter;
mod tdbin_judge;
mod tdbin_tool;
mod trace;
mod trace_citations;
mod trace_results;
mod trace_statements;
mod trace_texts;
#[cfg(target_os = "linux")]
mod tsvz_durability;
mod tsvz_subjects;
mod tsvz_tool;
mod usage;
mod verdicts;
