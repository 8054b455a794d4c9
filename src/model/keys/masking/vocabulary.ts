// The words that masking knows by heart. A model wrote these lists.

const setOf = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

/** What programmers call their data. Plurals, other endings and compounds of two are derived. None is a given name. */
export const COMMON_WORDS = setOf(`
ab abandon abuse academy accept access account achieve ack acl acquire action active activity ad adapter add address
adjust admin affiliate affinity after age agenda agent aggregate ai airport alarm album alert alias all allow amount
analysis analytic and android announce anomaly anonymous answer api app application apply appointment approve archive
area arena args array article assess asset assign async at attachment attack attempt attribute auction audience audio
audit auth author authorize auto available avatar average avg back backend backfill backlog backoff backup bad badge
balance ban bank banner bar base basket batch battle beat before behavior behaviour bench benefit best bet beta between
bid big bill bin binary bind birth bit bitmap blacklist blob block blog bloom board body bonus book bookmark boost
bootstrap bot bounce box branch brand breaker bridge broadcast broker browser bucket budget buffer bug build bulk
bulletin bundle burst bus business busy buy buzz by byte cab cache calendar call callback camera campaign canary cancel
candidate candle cap capacity captcha capture car card carrier cart case cash cast catalog catalogue category cell
center chain challenge change channel chapter charge chart chat check checkout checkpoint child choice chunk churn
circuit city claim clan class classify clean clear click client clip clock clone close cloud cluster code cohort coin
cold collect color colour column com combine command comment commit common compact company compare compile complete
component compress compute concurrent condition config configure confirm connect consent console consult consume contact
container content contest context contract control conversation converse conversion convert cookie cooldown copy core
correlate cost count counter country coupon courier course cover crawl create credential credit critical cron crop cross
currency current cursor custom customer cycle daily dashboard data database date day db dead deal debounce debug
decision decode dedup dedupe default defer define degrade delay delete deliver delta demand demo deny department depend
deploy deposit depth describe design desktop destination detail detect dev develop device dialog dict diff digest
digital dimension direct directory dirty disable discount discover disk dispatch display dispute distribute district doc
document domain done down download draft drain drive driver drop due dump dupe duplicate duration dynamic early earn
east economy edge edit education effect element eligible email embed emit emoji employee empty enable encode encrypt end
endpoint energy engage engine enqueue enrich enroll entitle entity entry env environment episode equip error estimate
evaluate event evict exam exception exchange exclude execute exist expense expensive experiment expiration expire expiry
explore export expose extend external extra extract facet fact fail failure family fanout fare farm fast fat favor
favorite favourite feature fee feed fetch field figure file film filter final finance find fingerprint finish firmware
first fix fixture flag flash fleet flight flow flush folder follow foo food footer for forecast form format forum
fragment frame fraud free frequency frequent fresh friend from front frontier fuel fulfill full function fund future
gallery game gate gateway gauge general generate geo get giant gift global goal gold goods grade grant graph grid group
guard guest guide guild half hall handle harvest hash hashtag head header health heart heartbeat heavy help hidden
hierarchy high hint history hit hold home hook host hot hotel hour hourly house hub huge human hybrid icon id
idempotency identity idle idx ignore image import impression in inactive inbound inbox incident include incoming
increment index indicator industry infer inflight info ingest init input insert insight inspect install instance insure
integer integration intent interact interest internal interval invalid inventory invest invite invoice io issue issuer
item job join journal journey jump keep key keyword kind label lag land language large last late latency latest launch
law layer layout lead leader leaderboard league learn lease leave ledger legacy legal length lesson letter level
liability library license life lifetime light like limit limiter line link liquid list listen live load loan lobby local
locale location lock log login logout long lookup loop lot lottery low loyalty machine magic mail main maintenance
manage manifest map margin marker market master match material matrix max meal measure media medium meet member memo
memory mention menu merchant merge message meta metadata meter method metre metric migrate min mine minute mirror misc
miss mission mix mobile mode model moderate module money monitor month monthly most mount move movie msg multi music
mute mutex my name namespace native navigation near negative neighbor neighbour net network new news newsletter next
night nightly node noise nonce normal north not note notice notification notify now number object occupancy odds of off
offer office offline offset old on onboard once online open operation opt optimize option order org organization origin
orphan other out outage outbound outbox outcome outgoing output over overdue overflow override overview owner pack
package page paid pair panel paper param parcel parent park parse part partition partner party pass password patch path
patient pattern pause pay payload payment payout peak peer pending people per percent perform period permission permit
persist person personal phone photo pick piece pilot pin ping pipe pipeline pixel place places plain plan platform play
player playlist plugin pod podcast point policy poll pool popular portal portfolio position positive post power practice
precompute predict preference prefix prefs premium prepare presence press preview previous price primary principal print
prioritize priority private prize probe process procure prod produce product profile program progress project promo
promote prompt property protect protocol provide proxy pub public publish pull pulse purchase purge push quality
quantity quarantine quarter query quest question queue quick quiz quota quote race radio random range rank rate ratio
raw reach reaction read ready real realtime reason rebuild recall receipt receive recent recipe recommend recommendation
reconcile record recover recurring redirect reduce ref refer reference referral refresh refund region register registry
reject relate relay release remind remote remove render rent repair repeat replace replay replica reply repo report
reputation request require reserve reset resize resolve resource response rest restaurant restore restrict result resume
retain retry return revenue reverse review revision revoke reward ride right ring risk robot role roll rollout room root
rotate round route row rule run sale sample sandbox save scale scan scene schedule schema school scope score scrape
scratch screen script search season seat second secret section secure security seed seen segment select sell seller send
sensor sent sentiment seq sequence serial series serve server service sess session set setting settle setup shadow shard
share shelf shift ship shipment shop short show side sign signal signup similar simple single sink site size skill skip
sku sleep slot slow slug small smart snapshot social socket soft song sort sound source south space spam span special
speed spend spider spin split sport spot stack staff stage stale stall standard star start stat state statement static
station statistic status stay step sticky stock stop storage store story streak stream street string student style sub
subject submit subscribe subscription subtitle success suggest suite sum summary super supplier supply support suppress
surge survey suspect suspend suspicious swap switch symbol sync sys system tab table tag tail target tariff task tax
teach team telemetry temp template tenant tennis term test text theme thread threshold throttle thumb thumbnail tick
ticket tier tile time timeline timeout timer timestamp timezone tiny tip title tmp to today todo toggle token tool top
topic total touch tour tournament trace track trade traffic train transaction transcode transfer transform transit
translate transport travel tree trend trial trigger trip trust try tune turn tweet type under unique unit up update
upgrade upload upstream urgent usage use user usual utility vacancy valid validate value variant vault vector vehicle
velocity vendor venue verify version video view vip viral virtual visible visit visitor voice volume vote voucher wait
wall wallet war warehouse warm warn waste watch wave way weather web webhook week weekly weight west whitelist wide
widget win window wire wish with withdraw wizard word work worker workflow world write year zero zone

2fa a11y ack amqp apac arq asgi aws b2b b2c btc cdc cdn cfg cmd cms cnt conf cpu crm csrf css csv ctx dag dau de dl dlq
dns dst e2e ec2 elo emea en enum env erp es esi eth etl eu eur exec fifo fpc fr fs ft fx gbp gc gcp geoip gps gpu gql
graphql grpc h264 hll hmac hset html http https hw i18n idp imap img ios iot ip ipv4 ipv6 ja jobid jpg js json jwks jwt
k8s ko kpi kv l10n lb ldap lfu lib llm lru lua mau md5 mfa mgmt mgr ml mp3 mp4 mq mqtt nft nlp ns oauth ocr oidc ops otp
p2p pdf perf php pid pk pkg png prd psp pt pv qa qps rbac rec req res rpc rq rss rtb rtc s3 saml sdk seo sf sha1 sha256
sla slo sms smtp sql sqs src ssh ssl sso ssr stg svc svg svr sw tcp tls tpl ts ttl tv tx txn txt uat udp ui uid uri url
us usd usdt usr utc utf8 util uuid uv vat vm vpn waf ws www x509 xhr xml yaml zh zip zset

airflow apollo argocd asynq bull bullmq cable celery contrib django dramatiq drupal fastapi flask flipper gitlab
hangfire hibernate horizon kafka keycloak kombu laravel logstash magento mastodon mysql nestjs nextjs nginx postgres
rack rails redis redisson resque scrapy sentry shedlock shiro sidekiq spring symfony valkey woocommerce wordpress wp
`);

/** What follows one of these is likely to name a person. */
export const PERSON_WORDS = setOf(`
account acct assignee author buyer by contact customer driver email employee follower following friend guest handle
inbox login mailbox member name nick nickname owner patient people person player profile recipient seller sender sess
session sid student subscriber surname uid user userid username usr
`);

/** What follows one of these is secret even if it is a short number. */
export const CREDENTIAL_WORDS = setOf(`
2fa apikey bearer birthday born captcha credential cvc cvv dob mfa nonce otp pass passcode passphrase passwd password
phone pin postcode pwd secret ssn tel token totp zipcode
`);

/** Frequent given names and surnames, which are masked even where no relative gives them away. */
export const PERSONAL_NAMES = setOf(`
aaron adam ahmed aisha alan albert alex alexander ali alice amanda amir amy ana andrea andrew angela ann anna anne
anthony antonio arjun ashley barbara ben benjamin betty bob brian bruce carl carlos carol caroline catherine charles
charlie charlotte chen chloe chris christopher claire dan daniel dave david davis deborah dennis diana diego dmitri
donald donna edward elena elizabeth emily emma eric erin ethan eve fatima francesco frank fred gabriel garcia gary
george giulia grace greg hannah hans harry hassan heidi helen henry hiroshi ian isabella ivan jack jacob james jane
janet jason jean jeff jennifer jessica jim joe john johnson jonathan jones jose joseph joshua juan judy julia julie
karen kate kevin kim kumar larry laura lee liam linda lisa liu lopez lucas lucy luis mallory marco margaret maria marie
martin mary matt matthew melissa michael michelle miguel mike miller mohammed muhammad nancy natalia nguyen nicole noah
olga oliver olivia omar oscar pablo patel patricia patrick paul pedro peggy peter pierre priya rachel rahul raj rebecca
richard robert ryan sam samuel sandra sara sarah scott sergei simon singh smith sofia sophia sophie stephen steve steven
susan taylor thomas tim timothy tom tony trent victor walter wang wei wendy william williams wilson yuki zhang zoe
`);
