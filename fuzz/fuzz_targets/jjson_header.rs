#![no_main]

wireproof_fuzz::target!(jjson::HEADER);
