//! The names of months, seasons and small numbers.

/// In English, then German, Spanish, French, Italian, Portuguese, Dutch, Turkish and Russian, which
/// has one form after "in" and another after a day.
const MONTHS: [&str; 12] = [
    "january jan januar enero janvier gennaio janeiro januari ocak январе января",
    "february feb februar febrero février febbraio fevereiro februari şubat феврале февраля",
    "march mar märz marzo mars março maart mart марте марта",
    "april apr abril avril aprile nisan апреле апреля",
    "may mai mayo maggio maio mei mayıs мае мая",
    "june jun juni junio juin giugno junho haziran июне июня",
    "july jul juli julio juillet luglio julho temmuz июле июля",
    "august aug agosto août augustus ağustos августе августа",
    "september sep sept septiembre septembre settembre setembro eylül сентябре сентября",
    "october oct oktober octubre octobre ottobre outubro ekim октябре октября",
    "november nov noviembre novembre novembro kasım ноябре ноября",
    "december dec dezember diciembre décembre dicembre dezembro aralık декабре декабря",
];

/// The months that are no other word and nobody's name.
const PLAIN_MONTHS: &str = "january february july september october november december";

/// Each with its first month, in the northern half of the world.
const SEASONS: [(&str, u32); 4] =
    [("spring", 3), ("summer", 6), ("autumn fall", 9), ("winter", 12)];

const NUMBERS: [&str; 10] =
    ["one a an", "two", "three few", "four", "five", "six", "seven", "eight", "nine", "ten"];

pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn month(word: &str) -> Option<u32> {
    (1..).zip(MONTHS).find(|(_, names)| is_among(word, names)).map(|(month, _)| month)
}

pub fn is_plain_month(word: &str) -> bool {
    is_among(word, PLAIN_MONTHS)
}

pub fn season(word: &str) -> Option<u32> {
    SEASONS.into_iter().find(|(names, _)| is_among(word, names)).map(|(_, month)| month)
}

pub fn number(word: &str) -> Option<u32> {
    let spelt = (1..).zip(NUMBERS).find(|(_, names)| is_among(word, names));
    spelt.map(|(number, _)| number).or_else(|| word.parse::<u16>().ok().map(u32::from))
}
