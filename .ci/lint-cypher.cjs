// Usage: node lint-cypher.cjs FILE...   Any error or warning fails, in Cypher 5 or in Cypher 25.
const { readFileSync } = require("node:fs");
const { lintCypherQuery } = require("@neo4j-cypher/language-support");

function complaints(statement) {
  // Parameters get their values at run time, so each one that is named counts as defined.
  const parameters = Object.fromEntries([...statement.matchAll(/\$(\w+)/g)].map((match) => [match[1], null]));
  return ["CYPHER 5", "CYPHER 25"].flatMap((defaultLanguage) =>
    lintCypherQuery(statement, { parameters, defaultLanguage }).diagnostics.map(
      ({ range, message }) => `${range.start.line + 1}: ${message} (${defaultLanguage})`,
    ),
  );
}

if (complaints("MATCH (n) RETURN m").length !== 2) {
  throw new Error("The linter let an undefined variable through, so its semantic analysis is not running.");
}
const files = process.argv.slice(2);
const found = files.flatMap((file) => complaints(readFileSync(file, "utf8")).map((text) => `${file}:${text}`));
console.log([...found, `${files.length} Cypher statements, ${found.length} complaints`].join("\n"));
process.exit(found.length ? 1 : 0);
