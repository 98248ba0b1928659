//! The crate through its public interface.

mod compressors;
mod damage;
mod drafts;
mod first_release;
mod following;
mod locks;
mod loose;
mod neighbours;
mod pointer;
mod replay;
mod round_trip;
mod server;
mod snapshots;
mod support;
