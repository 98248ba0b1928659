//! Makes the page of a stored campaign: `campaign_page < campaign.json > campaign.html`.

use wireproof_report::html;

fn main() -> Result<(), serde_json::Error> {
    let report = serde_json::from_reader(std::io::stdin().lock())?;
    // Someone else's report could name any file as an input, so none is read.
    print!("{}", html::campaign(&report, |_| None));
    Ok(())
}
