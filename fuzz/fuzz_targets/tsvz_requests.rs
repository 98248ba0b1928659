#![no_main]

wireproof_fuzz::target!(tsvz::REQUESTS);
