//! The crate through its public interface.

mod damage;
mod following;
mod locks;
mod loose;
mod pointer;
mod replay;
mod round_trip;
mod server;
mod snapshots;
mod support;
