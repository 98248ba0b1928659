#![no_main]

wireproof_fuzz::target!(tdbin::RECODE);
