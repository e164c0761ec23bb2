// Where a secret can stand inside a longer text. In each example, VALUE is the group `value`.

/** The value is a secret if its own shape, or the `key` that it stands under, says so. */
export const KEYED = [
  // key=VALUE, key="VALUE", ?key=VALUE&..., --env=key=VALUE
  /(?<![\w.-]|=[\w.-]{1,64}=)(?<key>[\w.-]+)=(?=["']?(?<value>(?<=")[^"]+|(?<=')[^']+|[^\s&;"']{1,8192}))/dg,
  // Server=db;key=VALUE WITH SPACES
  /(?:^|;)\s*(?<key>\w[\w ]{0,40})= ?(?<value>[^;"']+)(?=;|$(?<=;.*))/dg,
  // "key": "VALUE", "key": "Bearer VALUE"
  /"(?<key>[\w.-]+)"\s*:\s*"(?:(?:bearer|basic|token) )?(?<value>(?:[^"\\]|\\.){1,8192})"/dgi,
  // \"key\": \"VALUE\", as JSON is inside JSON
  /\\"(?<key>[\w.-]+)\\"\s*:\s*\\"(?<value>[^"\\]+)/dg,
  // 'key': 'VALUE', key "VALUE"
  /(?<![\w.-])(?<key>[\w.-]+)(?:'\s*:\s*| +)(?<quote>["'])(?<value>(?<=")[^"\n]+|(?<=')[^'\n]+)\k<quote>/dg,
  // Key: VALUE, Key: Bearer VALUE
  /(?:^|["'\s])(?<key>[\w-]+): *(?!\/\/)(?:(?:bearer|basic|token) +)?(?<value>[^\s"']+)/dgi,
  // --key VALUE, --key "VALUE"
  /(?<!\S)--?(?<key>[a-z][\w-]*) +["']?(?<value>(?<=")[^"]+|(?<=')[^']+|[^\s"'-][^\s"']*)/dgi,
  // key=<A PLACEHOLDER>, which its spaces do not end
  /(?<![\w.-])(?<key>[\w.-]+)(?:=|: *)(?:Bearer )?(?<value><[\w .-]+>)/dg,
  // ${key:-VALUE}
  /\$\{(?<key>\w+):-(?<value>[^{}]+)\}/dg,
  // /token/VALUE/, in a URL's path
  /\/(?<key>token|key|api[-_]?key|secret)\/(?<value>[^\s/?#]{8,})/dgi,
];

/** Any long word, to be judged by its shape. After `@` or `:` it is a commit or an image digest. */
export const LONG_WORD = /(?<=^|[\s/="'])(?<value>[\w.+-]{20,}={0,2})(?=$|[\s/?&#"'])/dg;

/** The value is a secret by its place alone. */
export const PLACED = [
  // scheme://user:VALUE@host, but not the colon of a port or of an IPv6 address
  /:\/\/(?!\[[\da-f]*:)[^\s/:@]*:(?!\d+[/?#])(?<value>[^\s/?]{1,512}|[^\s@"']{1,512})@/dg,
  // user:VALUE@tcp(host), as Go's MySQL driver takes it
  /^[\w.-]+:(?!\/\/)(?<value>\S+)@(?:tcp|unix)\(/dg,
  // -pVALUE, as mysql takes it, but not -p8080:80 or -projectPath
  /^-p(?<value>(?=[^a-zA-Z]*[a-zA-Z])(?=[a-zA-Z_-]*[^a-zA-Z_-])[^\s:/=]{6,})$/dg,
  // https://VALUE@host
  /https?:\/\/(?<value>[^\s/:@?]{8,})@/dgi,
  // Bearer VALUE
  /\bbearer +(?<value>[\w.~+/=-]{8,})/dgi,
  // https://host/A-UUID. Hosted servers hand out addresses whose only protection is such an id.
  /https?:\/\/[^\s?]{1,200}\/(?<value>[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?![\w-])/dgi,
];
