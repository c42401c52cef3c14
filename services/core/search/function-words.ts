/**
 * The closed classes of English and Chinese: articles, pronouns, auxiliaries, conjunctions, most prepositions and
 * courtesies. They belong to the languages, not to any catalogue. Particles such as "on", "off" and "up" are left
 * out, since they can be all that tells two actions apart.
 */

const ENGLISH = `
  a an the this that these those some any each every another such both either
  i me my mine myself we us our ours you your yours he him his she her hers it its itself they them their theirs
  someone something somewhere somebody anything one's oneself sb sth etc
  am is are was were be been being do does did have has had having will would shall should can could may might must
  s t d m ll re ve don doesn didn isn aren wasn won
  and or but nor so if then than as because while whether though also just too very really only not
  of to in at by for from with into onto about via per upon within there here
  what which who whom whose when where why how
  please kindly thanks let want need`;

const CHINESE = `
  的 地 得 了 着 过 吗 呢 吧 啊 呀 哦 嘛 么 之 所 把 被 将 给 让 在 从 向 对 于 以 为 到 里 和 与 及 或 并 而 但 就 都 也 还 又 再 很 太
  是 有 要 想 能 会 可 请 帮 不 没 个 些 这 那 哪 谁 啥 几 我 你 您 他 她 它 们 其 该 此 等
  我们 你们 他们 她们 咱们 自己 这个 那个 这些 那些 这里 那里 这儿 那儿 一个 一下 一些 一点 可以 能够 需要 想要 帮忙 麻烦 请问
  以及 或者 并且 而且 但是 如果 因为 所以 然后 关于 对于 根据 通过 进行 是否 是不是 有没有 没有
  什么 怎么 怎样 怎么样 如何 哪个 哪些 哪里 哪儿 为什么 多少`;

export const FUNCTION_WORDS: ReadonlySet<string> = new Set(`${ENGLISH} ${CHINESE}`.trim().split(/\s+/));

/** Light verbs and particles, which mostly take their meaning from the words around them. */
export const LIGHT_ENGLISH =
  'make put give take go come get show tell use look see know like try help on off up down out over';
