#![no_main]

wireproof_fuzz::target!(jjson::ROUND_TRIP);
