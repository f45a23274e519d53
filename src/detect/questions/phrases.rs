//! Every phrase that the question rules look for, in English, Spanish, Chinese and Japanese.

use crate::text::phrases::Phrases;

// What the assistant writes.

/// Proposes work and waits for leave to do it, with or without a question mark.
pub static OFFER: Phrases = Phrases::new(
    "want me to, like me to, ^want to, ^shall i, say the word, say so, say go, \
     quieres que, quiere que, gustaría que, 要我, 要不要, 是否需要, ましょうか",
);

/// Leaves something to the person's wish. It is an offer only beside [`WILLING`].
pub static CONDITION: Phrases = Phrases::new(
    "if you want, if you'd like, if you like, if you would like, if you prefer, if you'd prefer, \
     if you wish, if it would help, if it helps, if that helps, if useful, if you disagree, \
     when you want, si quieres, si quiere, si prefieres, si te parece, si lo deseas, \
     如果你, 如果您, 如果需要, 如需, 需要的话, 需要的話, 必要であれば, 必要なら, よければ, よろしければ, ご希望",
);

pub static WILLING: Phrases = Phrases::new(
    "i can, i could, i'll, i will, we can, happy to, let me know, tell me, \
     puedo, podemos, avísame, dime, 我可以, 我能, 我再, 我来, 我來, 告诉我, 告訴我, します, できます",
);

/// Hands a choice to the person.
pub static YOUR_CHOICE: Phrases = Phrases::new(
    "^your call, is your call, it's your call, needs your call, on your call, up to you, \
     if you'd rather, if you would rather, ^your decision, you to decide, i need your, \
     waiting for your, waiting on your, awaiting your, yours to decide, let me know your, \
     let me know which, let me know whether, let me know how you, let me know if you want, \
     let me know if you'd, let me know if i should, tell me which, tell me whether, ^pick one, \
     ^reply with, please choose, please confirm, please decide, let me know and, on your word, \
     on your go, whenever you're ready, \
     tú decides, dime cuál, dime si, avísame si quieres, confírmame, \
     由你决定, 由你決定, 你来定, 请选择, 請選擇, 请确认, 請確認, 選んでください, お選びください, ご判断, ご指示",
);

/// Waits for the person to do or to report something.
pub static REQUEST: Phrases = Phrases::new(
    "let me know when, let me know what, let me know once, let me know the, and let me know, \
     tell me what, tell me when, tell me and, and paste, ^paste the, ^paste back, please paste, \
     please share, please send, please provide, ^can you, ^could you, avísame cuando, \
     请告诉我, 請告訴我, 请提供, 請提供, 跟我说, 跟我說, 教えてください, お知らせください",
);

/// Asks what the person did, saw or has, which a report answers where a yes is not needed.
pub static WITNESS: Phrases = Phrases::new(
    "^did you, ^were you, ^have you, ^do you have, do you see, are you seeing, ^did it, ^was it, \
     ^what did, ^what does, ^what was, ^what were, ^what happens, ^what happened, \
     ^qué pasó, ^qué ves, ^viste",
);

/// Gives the person the floor, so that whatever they say next is the answer.
pub static INVITATION: Phrases =
    Phrases::new("like to clarify, want to clarify, quieres aclarar, 澄清");

/// With [`WHEN_YOU`], a step that waits for a go-ahead: "Ready to push when you are."
pub static READY: Phrases = Phrases::new("^ready to, ^ready for the, ^listo para");
pub static WHEN_YOU: Phrases = Phrases::new(
    "when you are, when you're ready, when you want, when you've, when you say, whenever you, once you, \
     cuando quieras",
);

/// Opens a question, even one that a list finishes: "Would you like to:".
pub static INVERSION: Phrases = Phrases::new(
    "^do you, ^would you, ^are you, ^should i, ^should we, ^do we, ^which do, ^quieres, ^prefieres",
);

/// Courtesy that closes a message and waits for nothing, unless [`OR_ELSE`] sets it beside an offer.
pub static PLEASANTRY: Phrases = Phrases::new(
    "anything else, what else, any questions, other questions, further questions, what's next$, \
     to work on$, to work on next, to do next$, can i help, help you with, does this help, \
     does that help, any issues, any problems, algo más, alguna otra, alguna duda, puedo ayudar, \
     还有什么, 還有什麼, 还有其他, 還有其他, 其他问题, 其他問題, 有什么可以, 有什麼可以, \
     他に何か, ほかに何か, 何かあれば, ご不明",
);
pub static OR_ELSE: Phrases = Phrases::new("^or, ^o");

/// Opens a question on another matter than the one before it.
pub static BESIDES: Phrases =
    Phrases::new("^and, ^also, ^separately, ^y, ^además, ^另外, ^还有, ^また, ^あと");

/// Speaks to the person, which a question that the writer goes on to answer rarely does.
pub static ADDRESS: Phrases = Phrases::new(
    "you, your, want me, ^want to, should i, shall i, shall we, should we, do we want, \
     quieres, prefieres, te parece, tú, 你, 您, 要我, 要不要, ますか, ましょうか",
);

/// Announces that a list is made of questions for the person.
pub static ANNOUNCEMENT: Phrases = Phrases::new(
    "question, questions, to decide, decisions, to confirm, to clarify, your input, your call, \
     pregunta, preguntas, decidir, 问题, 問題, 确认, 確認, 質問",
);

/// Asks for a pick or for words, where a yes would say nothing.
pub static OPEN_ENDED: Phrases = Phrases::new(
    "^which, ^what, ^how, ^where, ^who, ^why, ^thoughts, me which, know which, \
     ^cuál, ^qué, ^cómo, ^dónde, ^por qué, 哪, 什么, 什麼, 怎么, 怎麼, 如何, どちら, どれ, どの, どう, なぜ, 何",
);

pub static ALTERNATIVE: Phrases = Phrases::new("or, o, 还是, 還是, 或者, それとも");

/// Points at a list that came before.
pub static POINTS_BACK: Phrases = Phrases::new(
    "which, prefer, preference, these, those, option, to proceed$, thoughts, do you think, \
     your call, cuál, prefieres, opción, 哪, 方案, どちら, どれ",
);

/// Version-control chores, offered after every change and no loss when passed over.
pub static CHORE: Phrases =
    Phrases::new("commit, push, a pr, the pr, pull request, 提交, 推送, コミット, プッシュ");

/// Words that any question or answer uses, which therefore say nothing of its subject.
pub static FRAME: Phrases = Phrases::new(
    "want, like, prefer, rather, shall, let, lets, know, say, word, tell, please, ready, now, go, \
     ahead, next, first, also, else, other, one, make, get, need, think, still, no, not, don, yes, \
     ok, okay, way, thing, out, up, more, here, same, look, see, instead, use, \
     quieres, prefieres, que, el, la, los, las, de, del, en, un, una, lo, se, para, por, con, es, al, si",
);

// What the person writes.

/// Noises before the first real word.
pub static FILLER: Phrases = Phrases::new(
    "hm, hmm, hmmm, hmmmm, oh, ah, uh, um, umm, and, but, well, so, actually, just, pues, bueno, ^嗯$",
);

/// Acknowledges, and may as well open a new subject: "ok, next problem".
pub static NOD: Phrases = Phrases::new("ok, okay, alright, fine, done, vale, listo, ^了解");

/// Opens a plain yes or no.
pub static YES_OR_NO: Phrases = Phrases::new(
    "yes, yeah, yea, yep, yup, y$, sure, no$, no thanks, no need, no don't, no i, no it, no let's, \
     no that, no this, no keep, no leave, n$, nope, nah, please$, please do, agreed, correct$, \
     exactly, definitely, absolutely, lgtm, sí$, sí por favor, claro, dale, adelante, de acuerdo, \
     no gracias, ^好$, ^好的, ^好啊, ^是$, ^是的, ^对$, ^對$, ^可以$, ^可以的, ^行$, ^要$, ^不$, ^不用, \
     ^不要$, ^不需要, ^はい, ^いいえ, ^うん$, ^ええ$, ^不要です",
);

/// Gives or refuses leave without naming the subject. It counts in the first clause alone,
/// since in "the build is red, fix it" it has a subject of its own.
pub static GO_AHEAD: Phrases = Phrases::new(
    "go ahead, go for it, ^go$, let's go$, do it, do that, do this$, do so, do both, make it so, \
     sounds good, looks good, makes sense, ship it, send it, ^fix it, ^fix them, try it, ^proceed$, \
     leave it, leave them, skip it, ^don't$, this is fine, it's fine, that's fine, go with, \
     hazlo, déjalo, me parece bien, 就这样, 就這樣, 做吧, ^お願い, ^進めて, ^それで",
);

/// Opens a remark on what was just said, or a report of what was asked for.
pub static REFERS_BACK: Phrases = Phrases::new(
    "that, thats, this, it, i did, i've, i am, i feel, nothing, still, try again, eso, ya, \
     ^这个, ^這個, ^已经, ^已經, ^それは",
);

/// Puts the question off.
pub static LATER: Phrases = Phrases::new(
    "later$, decide later, can wait, ^not now, \
     ^not yet, not sure, don't know, dont know, no idea, let me think, think about it, \
     think about that, need to think, have to think, to ask, let me check, let me ask, i'll ask, \
     get back to, come back to, haven't decided, undecided, decide tomorrow, i'll decide, \
     park that, park it, ^hold on, ^wait$, tbd, \
     ^luego$, más tarde, ^después$, no sé$, no lo sé, no estoy seguro, no estoy segura, \
     déjame pensar, lo pienso, lo vemos, todavía no, ahora no, \
     再说, 再說, 再决定, 再決定, 稍后, 稍後, 等一下, 想想, 考虑一下, 不确定, 不確定, 不知道, \
     後で, あとで, 考えさせ, 考えます, わからない, 分からない",
);

/// Puts something else first. That puts the question off, unless it follows a yes.
pub static BEFOREHAND: Phrases = Phrases::new("^before that, ^before we, ^but first, ^pero antes");

/// Brings up one more matter from within the first clause: "can we also…".
pub static ADDITION: Phrases = Phrases::new("also, one more, también");

/// Turns to another matter.
pub static ASIDE: Phrases = Phrases::new(
    "also, btw, by the way, unrelated, separately, another, next, now, first, one more, \
     meanwhile, different, por cierto, otra cosa, además, ahora, \
     ^另外, ^顺便, ^順便, ^对了, ^對了, ^ところで, ^別件, ^それより",
);

/// Opens a proposal or an order, even one that is politely put as a question.
pub static PROPOSAL: Phrases = Phrases::new(
    "^can you, ^could you, ^can we, ^could we, ^maybe, let's, lets, i'd prefer, \
     i'd rather, i'd like, i'd go, we should, instead, ^puedes, ^podrías, ^podemos, ^mejor, \
     帮我, 幫我, てくれ, てもらえ",
);

/// Opens a proposal with a word that would otherwise open a question.
pub static SUGGESTION: Phrases = Phrases::new("how about, why not, why don't, qué tal");

/// Opens a question or asks for an explanation, with or without a question mark.
pub static INQUIRY: Phrases = Phrases::new(
    "how, what, why, where, which, does, do we, do i, is it, is there, q$, explain, show me, \
     tell me, remind me, can you explain, can you show, can you tell, could you explain, explica",
);

/// Answers all of a message's questions at once.
pub static EVERY: Phrases = Phrases::new(
    "both, to all, all of, them all, ^all$, ambos, ambas, a todo, 都, 全部, 両方, すべて",
);

/// Picks an option by its place.
pub static ORDINAL: Phrases = Phrases::new(
    "the first$, the second$, the third$, first one, second one, third one, last one, \
     first option, second option, third option, the former, the latter, ^second$, \
     la primera, la segunda, la tercera, el primero, el segundo, el tercero, \
     第一个, 第二个, 第三个, 第一個, 第二個, 第三個, 第一种, 第二种, 前者, 后者, 後者, つ目, 番目",
);

/// Stands before an option's number or letter.
pub const OPTION: &[&str] = &["option", "approach", "opción", "方案", "选项", "選項", "案"];

/// Stands before a number or letter that is being picked: "do 2", "go with B".
pub static PICKING: Phrases = Phrases::new(
    "option, approach, do, with, try, take, pick, think, prefer, opción, la, 方案, 选, 選, 用, 案",
);

/// Follows a number or letter that is being judged, and so counts nothing: "2 sounds right".
pub static JUDGING: Phrases = Phrases::new("does, seems, sounds, looks, works, makes, parece");
