//! The words by which an instruction is told from a passing remark, each list with its reason.

use crate::text::phrases::Phrases;

/// Said before the point, so skipped to find how a clause opens.
pub static LEAD_IN: Phrases = Phrases::new(
    "ok, okay, yes, yeah, yep, yup, sure, alright, right, great, good, cool, nice, thanks, \
     thank you, hmm, hmmm, hmmmm, ah, oh, uh, well, so, and, but, also, then, now, just, please, \
     actually, ideally, maybe, perhaps, btw, really, first, don't forget to, vale, sí, por favor, y, pero, bitte",
);

/// Reaches past the task in hand, wherever it stands in the sentence.
pub static STANDING: Phrases = Phrases::new(
    "from now on, from here on, going forward, in future, in the future, next time, whenever, \
     every time you, each time you, before every, before each, after every, after each, \
     as a rule, the rule is, under no circumstances, at all times, remember that, remember to, \
     keep in mind, must, mustn't, you always, you never, we always, we never, should always, \
     should never, to always, to never, and always, and never, not allowed, off limits, ask me, ask first, check with me, without asking, \
     before any, is always, are always, is never, are never, you keep, \
     I prefer, I'd prefer, I would prefer, I'd rather, I would rather, I don't want, \
     I do not want, I told you, I didn't say, I did not say, I didn't ask, I did not ask, \
     de ahora en adelante, a partir de ahora, prefiero, no quiero, siempre, nunca, jamás, \
     sempre, toujours, jamais, immer, niemals, никогда, всегда, \
     不要, 不准, 不许, 禁止, 必须, 务必, 一律, 以后, 今后, 永远, 始终, 记住, 别用, 别改, 不能用, 只用, 都用, 请用, \
     必ず, 常に, 絶対, 今後, ないで, ないこと, ないように, 항상, 절대, 반드시, 앞으로, 지 마, 금지",
);

/// Orders or forbids in general, when it opens a clause. Later on it reports: "it always fails".
pub static RULING: Phrases = Phrases::new(
    "never, always, don't, dont, do not, avoid, no more, only, prefer, remember, \
     important, rule, evita, no uses, no hagas, no toques, no cambies, não use, n'utilise, nie",
);

/// Holds a cue, and lays down nothing.
pub static IDIOM: Phrases = Phrases::new(
    "never mind, don't know, dont know, don't see, don't understand, don't worry, don't get, \
     don't remember, must have been, must be a, not sure, no idea, no problem, no worries, \
     should work, keep going, you're right, you are right, I'll be, I need to see, \
     I need to know, your judgement, your judgment, kidding, 要不要",
);

/// Picks one way among several, when it opens a clause.
pub static CHOOSING: Phrases = Phrases::new(
    "use, go with, go for, switch to, stick to, stick with, pick, choose, usa, utiliza, usemos, \
     改用, 使用, 换成",
);

/// Settles how a thing is to be, or what is left alone, when it opens a clause.
pub static SETTLING: Phrases = Phrases::new(
    "keep, leave, skip, ignore, defer, postpone, hold off, store, put, name, call it, \
     treat, follow, default to, make sure, ensure, do nothing, reply in, answer in, respond in, \
     I'll, I will, we use, we're using, we are using, we don't, we do not, we're in, we are in, \
     you're, you are, you've, you have, you can, mantén, deja, asegúrate",
);

/// Opens a rule that has no verb of command: "no mocks", "all times in UTC", "tabs, not spaces".
pub static SWEEPING: Phrases = Phrases::new("all, every, not, no, keine, не");

/// Takes a side on how things ought to be, wherever it stands.
pub static STANCE: Phrases = Phrases::new(
    "should, shouldn't, ought, need to, needs to, have to, has to, no need, don't need, \
     supposed to, meant to, is expected, not expected, the idea is, the goal is, the point is, I want, we want, \
     I'd like, I would like, I like, I really liked, I don't like, I hate, we can't, we cannot, I think, I really think, \
     I don't think, I feel, I still feel, prefer, better, nicer, wrong, acceptable, is too, are too, way too, too much, too many, for now, out of scope, debe, deben, debería, quiero, mejor, hay que, \
     应该, 需要, 不用, 不需要, 希望, 保持, 保留, 统一, 方案, べき, 不要です, ほしい, 使って, にして, で書いて, 方針, \
     해야, 사용해",
);

/// Says how or when to do what is asked, which outlasts doing it once.
pub static MANNER: Phrases = Phrases::new(
    "always, never, instead, rather than, without, unless, until, by default, make sure, ensure, \
     only, tests first, in English, in order, one at a time, before you, before committing, before pushing, en vez de, en lugar de, \
     而不是, 代わりに, ではなく, 대신",
);

/// Frames a request as a question or a proposal. What follows it decides.
pub static PROPOSING: Phrases = Phrases::new(
    "can you, could you, would you, will you, can we, could we, should we, shall we, how about, \
     what about, what if we, what if, would it be enough if, would it make sense to, let's, lets, let us, puedes, podrías",
);

/// The proposals that offer a way to do it, rather than ask the agent for work.
pub static SUGGESTING: Phrases = Phrases::new(
    "can we, could we, should we, shall we, how about, what if, would it be enough if, \
     would it make sense to",
);

/// Asks for information, with or without a question mark.
pub static ASKING: Phrases = Phrases::new(
    "what, what's, why, how, where, who, is, isn't, are, aren't, was, does, doesn't, did, do we, \
     do you, do they, do I, have you, can I, can it, would it, would that, should I, should it, wondering, I wonder, qué, por qué, cómo, dónde, 为什么, 怎么",
);

/// Asks for one piece of work, which is over once it is done.
pub static ERRAND: Phrases = Phrases::new(
    "run, rerun, commit, push, pull, merge, rebase, deploy, check, look, have a look, take a, discuss, \
     see, show, tell, give, explain, summarize, summarise, review, read, find, search, list, \
     investigate, debug, verify, test, try, retry, continue, proceed, resume, carry on, move on, \
     go, get started, stop, start, finish, open, close, fix, address, resolve, add, create, write, \
     implement, build, make, update, change, refactor, remove, delete, revert, rename, move, \
     convert, install, print, respond, reply, help, work on, tackle, do it, do that, do this, \
     do the, ejecuta, revisa, arregla, añade, agrega, crea, haz, continúa, sigue, \
     继续, 帮我, 运行, 提交, 看看, 检查, 修复, 続け",
);

/// Reports what happened, which the next turn overtakes.
pub static REPORT: Phrases = Phrases::new(
    "fail, fails, failed, failing, error, errors, broken, bug, crash, crashes, conflict, \
     conflicts, not working, doesn't work, still, seems, looks like, I see, seeing, \
     I got, I get, I just, I did, I ran, I tried, I had, pushed, merged, falla, \
     报错, 失败, エラー, 失敗",
);

/// Tells of the past, where a sweeping word counts what happened: "no commit was made".
pub static PAST: Phrases = Phrases::new("was, were, got, had");

/// Approves or greets, and says nothing more.
pub static ASSENT: Phrases = Phrases::new(
    "fine, good, great, better, thanks, lgtm, hello, hi, gracias, perfecto, \
     好的, 可以, 谢谢, はい, ありがとう, 了解, お願い, 좋아",
);

/// Opens a sentence that cannot be understood without the one before.
pub static FOLLOWING_ON: Phrases = Phrases::new(
    "because, otherwise, unless, except, that way, that feels, that is, that's, which, like it, \
     or else, instead, porque, 因为, 否则",
);

/// Points at something in the message before.
pub static POINTING: Phrases = Phrases::new(
    "option, the first, the second, the third, the last, the former, the latter, that one, \
     opción, 方案, 第一, 第二, 第三",
);

/// Stands for something that was named before.
pub static PRONOUN: Phrases = Phrases::new("it, this, that, them, those, these, eso, esto");

/// Takes back something said earlier.
pub static REVISING: Phrases = Phrases::new(
    "instead, rather than, actually, switch to, after all, on second thought, scratch that, \
     change of plan, changed my mind, no longer, anymore, any more, en vez de, en lugar de, mejor, \
     改用, 换成, 改成, 代わりに, やっぱり, 대신",
);

/// Just before a colon, marks what follows as a tool's or another's words.
pub static QUOTING: Phrases = Phrases::new(
    "says, said, wrote, suggests, suggested, output, log, logs, trace, error, warning, panic, fatal",
);

/// May be the person's own or another's: "some feedback:", "got this feedback:".
pub static CRITIQUE: Phrases = Phrases::new("feedback, review, comment, comments, message, report");

/// Says that a critique came from elsewhere.
pub static RELAYING: Phrases =
    Phrases::new("got, received, from, this, these, following, bot, agent, PR");

/// Asks why the agent does what it was told not to.
pub static COMPLAINING: Phrases = Phrases::new("you keep, are you still, I tell you, I told you");

/// The voice of a review tool, in which nobody gives orders of their own.
pub static REVIEWING: Phrases = Phrases::new(
    "consider, severity, high severity, medium severity, low severity, nit, nitpick, suggestion, \
     suggested fix, suggested change, potential issue, recommendation",
);

/// Someone speaking for themselves.
pub static PERSONAL: Phrases = Phrases::new("I, we, let's, lets, my, our, please, can you");
