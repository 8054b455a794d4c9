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
