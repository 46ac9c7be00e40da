//! How problem books and their programs say that a line is right or wrong.

use std::sync::LazyLock;

use regex::Regex;

use crate::go::records::SgfNode;

/// Words for a wrong line, then for a right one. Each denial is listed with the wrong ones, and starts no later than
/// the word that it denies.
struct Words {
    wrong: &'static str,
    right: &'static str,
}

/// Problem sites look for these anywhere in a comment, and so they come before all other words.
const CAPITALS: Words = Words { wrong: "WRONG|INCORRECT|NOT (?:RIGHT|CORRECT)", right: "RIGHT|CORRECT" };

/// English, German, French, Spanish, Portuguese, Italian, Dutch, Polish, Czech and Russian. These are everyday words,
/// so they count only at the start of a comment or as a clause of their own.
const SPACED: Words = Words {
    wrong: "wrong|incorrect[eoa]?|fail(?:s|ed|ure)?|mistake|not (?:quite )?(?:right|correct|the solution)|try again\
            |falsch|fehler|nicht (?:richtig|korrekt)|faux|échec|erreur|mauvais|fallo|fracaso|errado|incorret[oa]\
            |sbagliat[oa]|errat[oa]|fout|onjuist|źle|błąd|niepoprawnie|špatně|chyba\
            |не ?(?:верно|правильно)|ошибка|неудача",
    right: "right|correct[eoa]?|solution|solved|success|well done|richtig|korrekt|lösung|juste|solución|corret[oa]\
            |corrett[oa]|giust[oa]|soluzione|juist|oplossing|dobrze|poprawnie|správně|верно|правильно|решение",
};

/// Japanese, Chinese and Korean, which count anywhere.
const UNSPACED: Words = Words {
    wrong: "不(?:是|太)?正[解确確]|正解(?:では|じゃ)(?:な|あり)|失[敗败]|間違|まちがい|誤答|错误|錯誤|答[错錯]|不[对對]\
            |실패|오답|틀렸|(?:정해|정답)[가이]? ?아[니닙]",
    right: "正[解确確答]|成功|答[对對]|정해|정답|성공",
};

/// The verdict's first group takes part in a match if it says "wrong".
static VERDICTS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let either = |Words { wrong, right }: Words| format!("(?:({wrong})|{right})");
    let lead = r"(?:(?:this|that|it)(?: is|['’]s) |also |black |white )*";
    let (spaced, end) = (either(SPACED), r"(?: answer| move)?[ \t]*(?:[.!,;\n]|$)");
    let opening = format!(r"^\W*(?:also )?{spaced}\b");
    let clause = format!(r"(?:^|[.!,;\n])\s*{lead}{spaced}{end}");
    [format!("(?:^|[^A-Z]){}", either(CAPITALS)), format!("(?i){opening}|{clause}|{}", either(UNSPACED))]
        .map(|pattern| Regex::new(&pattern).expect("a fixed pattern"))
});

/// Whether a comment calls its line right. The first words that say so count.
fn verdict(text: &str) -> Option<bool> {
    let found = VERDICTS.iter().find_map(|pattern| pattern.captures(text));
    let by_words = found.map(|groups| groups.iter().skip(1).all(|wrong| wrong.is_none()));
    by_words.or(text.trim_start().starts_with('+').then_some(true))
}

/// Whether a node calls the line through it right. `TE` and `BM` judge a move, so on the opponent's they say nothing.
pub fn mark(node: &SgfNode, is_opponents: bool) -> Option<bool> {
    let judges = |name| node.has(name) && !is_opponents;
    let by_words = ["N", "C"].into_iter().find_map(|name| verdict(&node.get(name)?));
    if node.has("WV") || judges("BM") {
        return Some(false);
    }
    by_words.or((judges("TE") || node.get("CH").is_some_and(|value| value.trim() != "0")).then_some(true))
}

/// uliGo's mark of a wrong move: a triangle on the stone that is played.
pub fn has_triangle(node: &SgfNode) -> bool {
    node.moves().any(|(_, point)| node.values("TR").any(|marked| marked == point))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_are_read_in_the_languages_of_problem_books() {
        let wrong = "Wrong|wrong: White lives|White lives. Wrong!|This is wrong.|Sorry, that's not correct|Black fails.\
                     |Failure 2|Incorrect|Right idea, but WRONG|NOT CORRECT|Falsch|Nicht richtig|Échec|Incorrecto\
                     |Неверно|Не правильно|不正解|不正解です。正解はA|正解ではありません|失敗図|失败图|不正确|错误|오답|실패\
                     |정답이 아닙니다";
        let right = "Correct|RIGHT|Black lives.RIGHT|Also correct|Correct. A is wrong.|Wrong order, but RIGHT|+|Solution 1\
                     |White dies. Well done!|Richtig|Correcto|Верно|正解|正解图。A は失敗|正确|정해|정답입니다";
        let neither = "|COPYRIGHT|Black takes the right side.|A would be wrong.|White is wrong to resist|Ko|変化図\
                       |Rightly so|Now the right side, right of A";
        for (texts, meaning) in [(wrong, Some(false)), (right, Some(true)), (neither, None)] {
            texts.split('|').for_each(|text| assert_eq!(verdict(text), meaning, "{text}"));
        }
    }
}
