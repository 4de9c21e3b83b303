// Everything that the explorer says, as [English, Korean].

const WORDS = {
  otherLanguage: ["한국어", "English"],
  collection: ["Collection", "컬렉션"],
  ask: ["Ask", "질문"],
  entities: ["Entities", "엔티티"],
  api: ["APIs", "API"],
  skills: ["Skills", "스킬"],
  topics: ["Topics", "주제"],
  builds: ["Builds", "빌드"],
  search: ["Search", "검색"],
  askFaq: ["Ask as a customer would", "고객이 묻듯이 질문해 보세요"],
  askTask: ["Describe a task", "하려는 일을 적어 보세요"],
  tryOne: ["Or start from one of these", "이런 항목으로 시작해 보세요"],
  findByName: ["Find by name or alias", "이름이나 별칭으로 찾기"],
  nothing: ["Nothing matches.", "일치하는 항목이 없습니다."],
  noTopics: ["This graph has no topics.", "이 그래프에는 주제가 없습니다."],
  noEdges: ["Nothing links to it.", "연결된 항목이 없습니다."],
  noSentence: ["No single sentence names both.", "둘을 함께 언급한 문장이 없습니다."],
  noCollections: [
    "Nothing is built yet. Run: graph-build build PATH --collection NAME",
    "아직 빌드가 없습니다. 다음을 실행하세요: graph-build build PATH --collection NAME",
  ],
  unreachable: ["The server does not answer.", "서버가 응답하지 않습니다."],
  unsure: ["Confidence is low: the collection may hold no answer.", "신뢰도가 낮습니다. 이 컬렉션에는 답이 없을 수 있습니다."],
  summary: [
    (hits, confidence) => `${hits} ${hits === 1 ? "hit" : "hits"} · confidence ${confidence}`,
    (hits, confidence) => `${hits}건 · 신뢰도 ${confidence}`,
  ],
  scores: ["Scores", "점수"],
  path: ["Path", "경로"],
  thisHit: ["this hit", "이 결과"],
  order: ["Order", "사용 순서"],
  aliases: ["Also written", "다른 표기"],
  hub: ["hub", "허브"],
  more: ["Show all", "모두 보기"],
  less: ["Show less", "접기"],
  showMore: ["Show more", "더 보기"],
  strongest: [(count) => `These are the strongest ${count}.`, (count) => `가중치가 높은 ${count}개까지만 보여 줍니다.`],
  links: [(count) => `${count} ${count === "1" ? "link" : "links"}`, (count) => `연결 ${count}개`],
  picture: [
    (name) => `The neighbourhood of ${name}. The same edges are listed below.`,
    (name) => `${name}의 이웃 그래프. 같은 연결이 아래에 목록으로 있습니다.`,
  ],
  pictureHelp: ["Click a node to go there, or a line to see why.", "점을 누르면 이동하고, 선을 누르면 근거가 보입니다."],
  why: ["Why", "근거"],
  weight: ["Weight", "가중치"],
  liveBuild: [(number) => `Build ${number}`, (number) => `빌드 ${number}`],
  build: ["Build", "빌드"],
  state: ["State", "상태"],
  started: ["Started", "시작"],
  documents: ["Documents", "문서"],
  edges: ["Edges", "엣지"],
  time: ["Time", "소요"],
  seconds: [(count) => `${count} s`, (count) => `${count}초`],
  checks: ["Checks", "검사"],
  checksPassed: [(passed, all) => `${passed} of ${all} passed`, (passed, all) => `${all}개 중 ${passed}개 통과`],
  accepted: ["Accepted", "승인 사유"],
  report: ["Report", "보고서"],
  token: ["This server needs its token", "이 서버에는 토큰이 필요합니다"],
  wrongToken: ["That is not the server's token.", "토큰이 맞지 않습니다."],
  open: ["Open", "열기"],
};

// The graph's own names. One that is missing here is shown as it is.
const NAMES = {
  live: ["Live", "서비스 중"], published: ["Published", "게시됨"], blocked: ["Blocked", "차단됨"],
  building: ["Building", "빌드 중"], passed: ["Passed", "검사 통과"], retired: ["Retired", "정리됨"], failed: ["Failed", "실패"],
  Entity: ["Entity", "엔티티"], Document: ["Document", "문서"], Category: ["Category", "분류"], Topic: ["Topic", "주제"],
  Api: ["API", "API"], Parameter: ["Parameter", "파라미터"], Skill: ["Skill", "스킬"],
  organisation: ["organisation", "기관"], product: ["product", "상품"], document: ["document", "서류"], law: ["law", "법령"],
  channel: ["channel", "채널"], "menu path": ["menu path", "메뉴 경로"], amount: ["amount", "금액"],
  period: ["period", "기간"], contact: ["contact", "연락처"],
  MENTIONS: ["mentions", "언급"], CO_OCCURS: ["appears with", "함께 등장"], IS_A: ["is a kind of", "상위 개념"],
  REFERS_TO: ["cites", "인용"], IN_CATEGORY: ["category", "분류"], IN_TOPIC: ["topic", "주제"],
  REQUIRES: ["requires", "필요"], DONE_AT: ["is done at", "처리 위치"], COSTS: ["costs", "비용"],
  HAS_DEADLINE: ["has deadline", "기한"], DEFINED_AS: ["is defined as", "정의"],
  HAS_INPUT: ["takes", "입력"], HAS_OUTPUT: ["returns", "출력"], FEEDS: ["feeds", "값 전달"],
  FED_BY: ["is fed by", "값의 출처"], USED_WITH: ["is used with", "함께 사용"],
  DEPENDENCY: ["needs", "필요"], WORKFLOW: ["is used with", "함께 사용"], SEMANTIC: ["is similar to", "유사"],
  ALTERNATIVE: ["alternative", "대안"],
  // The same edges, as seen from their other end.
  "←MENTIONS": ["mentioned in", "언급한 문서"], "←IS_A": ["its kinds", "하위 개념"], "←REFERS_TO": ["cited by", "인용한 문서"],
  "←IN_CATEGORY": ["documents", "속한 문서"], "←IN_TOPIC": ["entities", "속한 엔티티"], "←REQUIRES": ["required by", "필요로 하는 곳"],
  "←DONE_AT": ["done here", "여기서 하는 일"], "←COSTS": ["cost of", "이 비용이 드는 일"],
  "←HAS_DEADLINE": ["deadline of", "이 기한이 있는 일"], "←DEFINED_AS": ["defines", "이것으로 정의되는 말"],
  "←HAS_INPUT": ["input of", "받는 API"], "←HAS_OUTPUT": ["output of", "돌려주는 API"], "←FEEDS": ["fed by", "값의 출처"],
  "←DEPENDENCY": ["needed by", "필요로 하는 곳"], "←WORKFLOW": ["used by", "함께 쓰는 곳"],
  "←SEMANTIC": ["similar to it", "유사한 스킬"], "←ALTERNATIVE": ["alternative to", "대체하는 스킬"],
  "is cited by": ["is cited by", "피인용"], "is next to": ["is next to", "이웃 조항"],
  lexical: ["words", "어휘"], dense: ["meaning", "의미"], rerank: ["rerank", "재정렬"], graph: ["graph", "그래프"],
  parts: ["parts", "질문 분해"],
};

export const language = localStorage.getItem("language") ?? (navigator.language.startsWith("ko") ? "ko" : "en");
const column = language === "ko" ? 1 : 0;

export const say = Object.fromEntries(Object.entries(WORDS).map(([key, both]) => [key, both[column]]));
export const named = (name) => (Object.hasOwn(NAMES, name) ? NAMES[name][column] : name);
export const count = (number) => number?.toLocaleString(language) ?? "–";
export const when = (time) => new Date(time).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });

export function switchLanguage() {
  localStorage.setItem("language", language === "ko" ? "en" : "ko");
  location.reload();
}
