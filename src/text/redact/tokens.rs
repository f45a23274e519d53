//! Tokens that say by their first characters which service issued them.
//!
//! The prefixes are those that the services publish, most of which the gitleaks rule set lists.
//! Compiling a pattern for each would take longer than a hook may, and noise after one is proof
//! enough.

use std::ops::Range;

use super::noise::is_generated;

const PREFIXES: &str = "A3- ABSK AGE-SECRET-KEY- AKCp ATATT ATBB ATCTT CLOJARS_ EAAA EAAC EAAG EAAM \
    EZAK EZTK FLWSECK GR1348941 HRKU- LTAI NRAK- NRII- PMAK- api_org_ bkua_ cmVmd csk- dapi dckr_pat_ \
    dnkey- doo_v1_ dor_v1_ dp.pt. dp.st. dt0c01. duffel_ figd_ fm2_ fo1_ fw_ glc_ gldt- glft- glptt- \
    glrt- glsa_ hvb. hvs. ico- key- lsv2_ napi_ nfp_ ntn_ nvapi- ops_eyJ p8e- pat- pcsk_ phx_ pnu_ \
    pplx- pscale_ pul- r8_ rdme_ re_ rk_ rnd_ rubygems_ sb_secret_ secret_ sgp_ shippo_ shpca_ shppa_ \
    shpss_ sk. sk_ sl. sntrys_ sntryu_ sq0atp- sq0csp- sqa_ sqp_ squ_ tfp_ tskey- tvly- vercel_blob_rw_ \
    xkeysib- xsmtpsib- 1//0";

/// The same where the telling part is in the middle: Terraform Cloud, Azure, Telegram.
const INFIXES: [&str; 4] = [".atlasv1.", "7Q~", "8Q~", ":AA"];

const SHORTEST: usize = 24;

pub fn find(text: &str) -> Vec<Range<usize>> {
    let is_in_token = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.+/~:".contains(byte);
    let (mut spans, mut start) = (Vec::new(), 0);
    for run in text.as_bytes().split(|byte| !is_in_token(byte)) {
        if run.len() >= SHORTEST {
            let token = text[start..start + run.len()].trim_end_matches(['.', ':']);
            spans.extend(is_token(token).then_some(start..start + token.len()));
        }
        start += run.len() + 1;
    }
    spans
}

fn is_token(run: &str) -> bool {
    let after_prefix = PREFIXES.split(' ').filter_map(|prefix| run.strip_prefix(prefix));
    let after_infix = INFIXES.iter().filter_map(|infix| Some(run.split_once(infix)?.1));
    after_prefix.chain(after_infix).any(|rest| is_generated(rest, SHORTEST - 4))
}
