#![no_main]

wireproof_fuzz::target!(tdbin::ROUND_TRIP);
