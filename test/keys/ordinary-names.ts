// Names of the kind that become culprits, and that hold nothing secret. A model wrote them from what it knows of each
// framework, before the masker was written.
export const ORDINARY_NAMES: string[] = `
bull:emails:wait bull:emails:completed bull:video-transcode:events bull:{notifications}:delayed bull:webhooks:failed
bull:imageResize:stalled-check bull:reports:meta bull:pdf-export:prioritized bull:sync:id bq:thumbnails:waiting
queue:default queue:mailers queue:low_priority schedule retry dead stat:processed stat:failed:2027-01-02 processes
sidekiq:queue:critical resque:queue:file_serve resque:failed resque:delayed_queue_schedule uniquejobs:digests
celery unacked unacked_index unacked_mutex _kombu.binding.celery _kombu.binding.celeryev _kombu.binding.celery.pidbox
redbeat::schedule rq:queue:default rq:finished:high rq:workers dramatiq:default.msgs huey.redis.results arq:queue
laravel_database_queues:default laravel_database_queues:default:reserved laravel_horizon:recent_jobs
laravel_cache:spatie.permission.cache horizon:completed_jobs queues:notifications:delayed laravel:tag:products:entries
spring:session:expirations spring:session:sessions:expires productCache::allProducts categories::SimpleKey
redisson__timeout__set:{catalog} redisson_delay_queue:{orders} shedlock:default:nightlyReport
com.example.shop.domain.Product hibernate.default-update-timestamps-region
:1:homepage_articles :1:views.decorators.cache.cache_page :1:django.contrib.sites.all :1:waffle:all_flags constance:MAINTENANCE_MODE
asgi:group:broadcast cache:views/products/index rails:cache:settings flipper_features rack::attack:blocklist
action_cable/notifications socket.io#/# socket.io-adapter socket.io-request#/chat# presence:online
asynq:{default}:pending asynq:{critical}:archived asynq:servers machinery_tasks hangfire:queue:default {hangfire}:recurring-jobs
leaderboard:global leaderboard:20270102 leaderboard:weekly:2027-W01 leaderboard:season:14 highscores:eu-west-1
game:lobby:matchmaking ranking:top100 trending:hashtags trending:videos:24h scores:daily:2027-01-02
productRecommendationsV2 s3ObjectIndex i18n:translations:en-US oauth2:jwks k8s:endpoints geoip2:countries
feature_flags featureFlags:production config:app:v3 settings:global launchdarkly:features unleash:toggles
rate_limit:global ratelimit:api:search throttle:login:failures lock:inventory:reindex mutex:cron:billing
stats:pageviews:2027010214 metrics:http:5xx counters:signups:2027-01 hll:visitors:2027-01-02T14 dau:2027:01:02
bloom:seen_urls scrapy:dupefilter crawler:frontier spider:requests sitemap.xml
catalog:products:all inventory:warehouse:12 prices:EUR fx:rates:USD orderbook:BTC-USDT ticker:ETHUSD
cart:abandoned checkout:pending_orders orders:stream events:clickstream outbox:payments audit-log logstash filebeat
user:sessions users:online active_users session:index tokens:revoked auth:blacklist password_reset_queue
wp:options:alloptions wp:posts:last_changed zc:ti:MAGE drupal.redis.cache_render magento:fpc:tags
geo:drivers:locations fleet:vehicle_positions search:autocomplete:terms idx:products ft:suggestions
ml:embeddings:v2 feature_store:item_vectors llm:prompt_cache model:weights:latest
graphql:schema apollo:persisted-queries nextjs:revalidated-tags api/v2/orders/recent GET:/api/v1/products
timeline:public feed:home:global notifications:unread chat:room:42:messages mastodon:trending_tags
gitlab:cache:application_settings sentry:buffer:pending airflow:dag_runs kong:upstreams argocd:app:resources-tree
HTTPResponseCache UserProfileSettingsCache DLQ:SMS MQTT_RETAINED_MSGS tmp:csv_import:batch3 cdn:purge:urls
`
  .trim()
  .split(/\s+/);

/** Written by the same model after a first version, which kept 74% of them whole and was then tuned to them. */
export const SECOND_NAMES: string[] = `
bull:invoice-generation:active bull:{scraper}:waiting-children bull:ocr:paused bull:newsletter:repeat agenda:jobs kue:jobs:inactive
queue:elasticsearch_indexer queue:pull queue:ingress sidekiq-scheduler:pushed cron_jobs limiter:concurrent:stripe morgue
celery-task-meta celery:periodic:heartbeat kombu:priority:9 taskiq:results saq:default:incomplete rq:scheduler:scheduled_jobs
laravel_database_telescope:entries pulse:ingest horizon:monitoring:tags messenger_messages sf_cache:doctrine:metadata
spring:cache:exchangeRates tenantConfigCache::default jetcache:hotItems seata:global:locks nacos:naming:instances
:1:wagtail_site_root_paths :1:sorl-thumbnail:image cacheops:conj:shop_product channels:layer:general flask_cache_view//pricing
discourse:logster-latest message_bus:global_backlog chatwoot:online_presence spree:taxons:tree solidus/variants/stock
colyseus:roomcaches centrifugo.stream.news signalr:backplane phoenix:presence:lobby livekit:rooms nakama:matchmaker:tickets
leaderboard:alltime ladder:ranked:solo elo:chess:blitz achievements:unlocked guilds:ranking:2027-02 quests:daily:rotation
flashsale:stock:1001 seckill:goods:88 coupons:remaining promo:blackfriday:banner shipping:zones vat:rates:DE
odds:football:live fixtures:premier-league quotes:nasdaq:level2 candles:1m:SOL-USD portfolio:valuations ledger:unreconciled
telemetry:ingest:buffer sensors:temperature:latest devices:heartbeat firmware:rollout:canary alarms:unacknowledged
ads:frequency_cap campaign:budgets:pacing rtb:bidder:throttle attribution:clicks:20270215 ab_tests:assignments segments:lookalike
recs:similar_items embeddings:faiss:shard2 langchain:semantic_cache rag:chunks inference:results:pending triton:modelRepository
dns:resolver:negative waf:banned_ips nginx:upstream:health traefik/http/routers tyk:analytics envoy:ratelimit:descriptors
cms:navigation:footer pages:rendered:homepage translations:fr-CA assets:manifest.json robots.txt rss:aggregated:headlines
hotels:availability:calendar flights:fares:cheapest rides:surge:multipliers couriers:nearby menus:published weather:forecast:hourly
playlist:editorial:top50 podcast:episodes:newest stream:viewers:concurrent transcoding:backlog subtitles:missing
users:recently_active session:count accounts:suspended login:attempts:blocked email:suppression_list customer:churn_scores
debezium:offsets cdc:orders:changelog etl:watermarks dedupe:fingerprints idempotency:payments saga:compensations
OrderFulfillmentQueue PRICE_UPDATES_TOPIC SearchFacetsByCategory warehouseStockLevelsV3 getAllCountries x509:revocations
`
  .trim()
  .split(/\s+/);

/** Written by the same model once the masker was finished. Nothing has been tuned to them. */
export const FRESH_NAMES: string[] = `
bull:screenshot:wait bull:{billing}:marker bull:push-notifications:limiter bull:data-enrichment:failed bee:exports:stalling
queue:mailchimp_sync queue:within_30_seconds queue:searchkick sidekiq:batches:pending resque:stat:processed resque:workers:heartbeat
celery:high_priority celery-beat:last_run rq:deferred:default rq:started:imports dramatiq:analytics.DQ django_q:cluster:stats
laravel_database_horizon:failed_jobs queues:broadcasts:notify laravel_cache:routes.compiled nova:metrics:orders statamic:stache:indexes
spring:session:index:principal cache::departmentTree sys_dict:gender quartz:triggers:waiting xxl-job:registry redisson_lock__channel
:1:throttle_anon :1:template.cache.sidebar saleor:checkout:prices netbox:config:revision superset_results readthedocs:builds:running
rails:fragment:sidebar shopify:webhooks:retries redmine:issues:counts forem:articles:feed diaspora:federation:outbound
socket.io#/admin# ws:connections:active pusher:channels:occupied soketi:apps matrix:sync:tokens typing:indicators
leaderboard:monthly:kills scoreboard:tournament:final mmr:ranked:duos world:chunks:loaded loot:tables auctionhouse:listings
search:popular_queries facets:brands synonyms:english spellcheck:dictionary related:articles sitemap:products:3
basket:totals stock:reservations pricing:discount_rules giftcards:balances returns:awaiting_inspection delivery:slots:tomorrow
payments:settlement:batch fraud:velocity:rules kyc:pending_reviews exchange:matching:sequence wallets:hot:utxos blocks:mempool
logs:application:errors traces:sampled metrics:rollup:5m uptime:checks incidents:open prometheus:targets
tiles:zoom:12 geofences:active routes:optimised parking:availability stations:departures traffic:congestion
videos:watch_counts comments:moderation_queue likes:buffer stories:expiring reels:candidates creators:verified
courses:enrollments quiz:answers:tally classroom:attendance appointments:reminders pharmacy:formulary claims:adjudication
users:banned user:preferences:defaults sessions:by_device tokens:refresh:index members:directory profile:completeness
InventorySnapshotCache EMAIL_OUTBOUND_QUEUE findActivePromotions homeFeedRankingV4 geoLookupTable ShippingRatesByZone
`
  .trim()
  .split(/\s+/);
