const wordsIn = (list: string): string[] => list.trim().split(/\s+/);

/** Grammar, which is in nearly every text and so tells none apart. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  wordsIn(`a about after again all also am an and any are as at be because been before being both but by can could did
    do does doing during each for from had has have having he her here hers herself him himself his how i if in into is
    it its itself just me might more most much must my myself no nor not of on once only or other our ours out over own
    she should so some such than that the their theirs them themselves then there these they this those through to too
    until up us very was we were what when where whether which while who whom whose why will with would you your yours`),
);

/** Words that any request to an agent may have. They count, but do not by themselves make a memory relevant. */
export const EVERYDAY_WORDS: readonly string[] = wordsIn(`add ago already another anything back bad cant change check
  code continue create decide didnt discuss doesnt done dont earlier everything explain file find fine fix get give go
  good great hello help hey hi isnt keep kind know last let like likely look make many mention need new next now ok okay
  one please project put recall remember remind right run say see show something still sure take talk tell thank thing
  think time try type update use user want way well wont work write yes
  什么 怎么 如何 为什 这个 那个 一个 一下 我们 帮我 请帮 需要 可以 应该 之前 之后 现在 是否 使用 修改 谢谢`);

/** Forms that a stemmer cannot join to their word. */
export const IRREGULAR: ReadonlyMap<string, string> = new Map(
  wordsIn(`become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught
    child:children choose:chose,chosen come:came draw:drew,drawn drive:drove,driven eat:ate,eaten fall:fell,fallen
    feel:felt find:found fly:flew,flown forget:forgot,forgotten freeze:froze,frozen get:got,gotten give:gave,given
    go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held index:indices keep:kept
    know:knew,known lead:led lose:lost make:made mean:meant meet:met pay:paid person:people rebuild:rebuilt
    rewrite:rewrote,rewritten run:ran say:said see:saw,seen sell:sold send:sent speak:spoke,spoken spend:spent
    take:took,taken teach:taught tell:told think:thought throw:threw,thrown understand:understood win:won
    write:wrote,written`).flatMap((entry) => {
    const [word = '', forms = ''] = entry.split(':');
    return forms.split(',').map((form): [string, string] => [form, word]);
  }),
);
