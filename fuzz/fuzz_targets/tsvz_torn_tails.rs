#![no_main]

wireproof_fuzz::target!(tsvz::TORN_TAILS);
