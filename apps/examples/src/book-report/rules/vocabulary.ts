const words = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

/** What holds a sentence together. Text with almost none of these is a list of keywords. */
export const GRAMMAR = words(`
  a about after again all also am an and any are as at be been before being but by can cannot could did do does for
  from had has have he her here hers him his how i if in into is it its me more most much my no not of on one only or
  other our out over own she should so some than that the their them then there these they this those to too up us was
  we were what when where which while who why will with would you your both each either neither through without
`);

/** Words that could be said of any book without reading it. */
export const FILLER = words(`
  actually amazing anyway anyways awesome bad basically best book books boring chapter chapters character characters
  cool definitely dunno enjoy enjoyed ever everyone everything exciting fine fun get good got great guess happen
  happened happening happens honestly idk interesting just kind kinda know like liked literally long lot lots loved
  many maybe mean nice ok okay overall page pages part parts people pretty probably quite read reading really recommend
  said say something sort story stuff super sure thing things think thought totally uh um very way well whatever whole
  wow yeah yes
`);

/** People, places and ideas of the book, in the singular. */
export const DETAILS = words(`
  meg murry charles wallace calvin keefe whatsit sandy dennys jenkins fortinbras engle father mother brother twin aunt
  beast medium camazotz uriel ixchel earth planet tesseract tesser tessering tessered dimension central brain darkness
  shadow rhythm spectacle glasses fault conformity sameness individuality love evil stubbornness anger
`);

/** Each entry is one way of giving a reason, however it is inflected. */
export const REASONS = [
  /\bbecause\b/,
  /\bsince\b/,
  /\b(therefore|thus|hence|so that|as a result)\b/,
  /, so\b/,
  /\b(is|that's) why\b/,
  /\b(caus(es?|ed)|(leads?|led) to|forc(es|ed))\b/,
  /\bfor (example|instance)\b/,
  /\b(if|unless|until)\b/,
  /\bwhen\b/,
];

/** Each entry is one way of reading past the events: a meaning, a change, a contrast, a link to life. */
export const INSIGHTS = [
  /\b(show(s|ed|ing)?|reveal(s|ed|ing)?|prov(es|ed|ing)|demonstrat(es|ed|ing)|illustrat(es|ed|ing))\b/,
  /\b(means|meaning|suggest(s|ed|ing)?|impl(ies|ied)|argu(es|ed|ing)|warn(s|ed|ing))\b/,
  /\b(symbol\w*|represent\w*|metaphor\w*|stands? for|mirror\w*|reflect\w*)\b/,
  /\b(learn(s|ed|t|ing)?|reali[sz]\w+|discover\w*|understand\w*|understood|teach\w*|taught)\b/,
  /\b(chang(es?|ed)|grow(s|th)?|grew|becom(es?|ing)|became|turns? (out|into))\b/,
  /\b(although|though|however|whereas|unlike|instead|despite|rather than|yet|contrast\w*)\b/,
  /\b(at first|at the (start|beginning)|(by|in) the end)\b/,
  /\b(remind\w*|made me|my own|real life|connect\w*|compar\w+)\b/,
];
