#![no_main]

wireproof_fuzz::target!(tsvz::PART_NAMES);
