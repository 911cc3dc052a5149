# Technologies by role, and how each shows in a codebase and in an epic.
#
#   python, npm, go, maven, cargo, gem, composer, image, prisma
#           Packages or imports, in lower case. Each also covers what lies under it ("pg/lib").
#   also    Other names by which an epic may call it.
#   word    True where the name is also a plain English word, and so needs context to count.
#   base    What it is built on. The two are never rivals.

database:
  PostgreSQL:
    also: [Postgres, PostGIS, pgsql]
    python: [psycopg, psycopg2, psycopg-binary, psycopg2-binary, asyncpg, pg8000, aiopg,
             django.db.backends.postgresql, django.db.backends.postgresql-psycopg2]
    npm: [pg, pg-promise, postgres, slonik, "@vercel/postgres", "@neondatabase/serverless"]
    go: [github.com/lib/pq, github.com/jackc/pgx, gorm.io/driver/postgres]
    maven: [org.postgresql]
    cargo: [postgres, tokio-postgres]
    gem: [pg]
    composer: [ext-pgsql, ext-pdo-pgsql]
    image: [postgres, postgis]
    prisma: [postgresql, postgres]
  Supabase: {base: PostgreSQL, python: [supabase], npm: ["@supabase/supabase-js"]}
  CockroachDB: {base: PostgreSQL, image: [cockroach], prisma: [cockroachdb]}
  MySQL:
    python: [pymysql, mysqlclient, mysqldb, mysql, mysql-connector-python, aiomysql,
             django.db.backends.mysql]
    npm: [mysql, mysql2]
    go: [github.com/go-sql-driver/mysql, gorm.io/driver/mysql]
    maven: [mysql, com.mysql]
    cargo: [mysql, mysql-async]
    gem: [mysql2, trilogy]
    composer: [ext-mysqli, ext-pdo-mysql]
    image: [mysql]
    prisma: [mysql]
  MariaDB: {base: MySQL, python: [mariadb], npm: [mariadb], maven: [org.mariadb], image: [mariadb]}
  MongoDB:
    also: [Mongo, Mongoose]
    python: [pymongo, motor, mongoengine, beanie, djongo, flask-pymongo]
    npm: [mongodb, mongoose, "@nestjs/mongoose"]
    go: [go.mongodb.org/mongo-driver, gopkg.in/mgo]
    maven: [org.mongodb, "org.springframework.boot:spring-boot-starter-data-mongodb"]
    cargo: [mongodb]
    gem: [mongo, mongoid]
    composer: [mongodb, ext-mongodb]
    image: [mongo]
    prisma: [mongodb]
  DynamoDB:
    python: [pynamodb]
    npm: [dynamoose, "@aws-sdk/client-dynamodb", "@aws-sdk/lib-dynamodb"]
    go: [github.com/aws/aws-sdk-go-v2/service/dynamodb]
    maven: ["software.amazon.awssdk:dynamodb"]
    cargo: [aws-sdk-dynamodb]
    gem: [aws-sdk-dynamodb]
  SQL Server:
    also: [MSSQL]
    python: [pymssql, mssql-django]
    npm: [mssql, tedious]
    go: [github.com/microsoft/go-mssqldb, github.com/denisenkom/go-mssqldb]
    maven: [com.microsoft.sqlserver]
    cargo: [tiberius]
    gem: [tiny-tds]
    prisma: [sqlserver]
  Oracle:
    word: true
    python: [oracledb, cx-oracle, django.db.backends.oracle]
    npm: [oracledb]
    maven: [com.oracle.database]
  Cassandra:
    word: true
    python: [cassandra, cassandra-driver]
    npm: [cassandra-driver]
    go: [github.com/gocql/gocql]
    maven: [com.datastax]
    image: [cassandra]
  Firestore: {python: [google-cloud-firestore], npm: ["@google-cloud/firestore", firebase/firestore]}
  CouchDB: {python: [couchdb], npm: [nano], image: [couchdb]}
  Neo4j: {python: [neo4j, neomodel], npm: [neo4j-driver], maven: [org.neo4j], image: [neo4j]}
  SQLite:
    also: [SQLite3]
    python: [sqlite3, aiosqlite, django.db.backends.sqlite3]
    npm: [sqlite, sqlite3, better-sqlite3, "node:sqlite"]
    go: [github.com/mattn/go-sqlite3, modernc.org/sqlite, gorm.io/driver/sqlite]
    maven: ["org.xerial:sqlite-jdbc"]
    cargo: [rusqlite]
    gem: [sqlite3]
    prisma: [sqlite]

web framework:
  Django: {python: [django, djangorestframework, rest-framework]}
  FastAPI: {base: Starlette, python: [fastapi]}
  Flask: {word: true, python: [flask]}
  Starlette: {python: [starlette]}
  Tornado: {word: true, python: [tornado]}
  Pyramid: {word: true, python: [pyramid]}
  Sanic: {python: [sanic]}
  Litestar: {python: [litestar]}
  NestJS: {also: [Nest.js], base: Express, npm: ["@nestjs/core", "@nestjs/common"]}
  Express: {word: true, also: [Express.js, ExpressJS], npm: [express]}
  Fastify: {npm: [fastify]}
  Koa: {npm: [koa]}
  Hapi: {npm: ["@hapi/hapi"]}
  Hono: {npm: [hono]}
  Gin: {word: true, go: [github.com/gin-gonic/gin]}
  Echo: {word: true, go: [github.com/labstack/echo]}
  Fiber: {word: true, go: [github.com/gofiber/fiber]}
  Chi: {word: true, go: [github.com/go-chi/chi]}
  Spring Boot: {also: [Spring MVC, Spring Framework], maven: [org.springframework]}
  Quarkus: {maven: [io.quarkus]}
  Actix: {cargo: [actix-web]}
  Axum: {cargo: [axum]}
  Rocket: {word: true, cargo: [rocket]}
  Rails: {word: true, also: [Ruby on Rails], gem: [rails, railties]}
  Sinatra: {word: true, gem: [sinatra]}
  Laravel: {composer: [laravel/framework]}
  Symfony: {composer: [symfony/framework-bundle, symfony/symfony]}
  ASP.NET: {}

UI framework:
  React: {word: true, also: [React.js, ReactJS], npm: [react, react-dom]}
  Next.js: {also: [NextJS], base: React, npm: [next]}
  Preact: {base: React, npm: [preact]}
  Vue: {also: [Vue.js, VueJS], npm: [vue]}
  Nuxt: {base: Vue, npm: [nuxt]}
  Angular: {word: true, also: [AngularJS], npm: ["@angular/core", angular]}
  Svelte: {also: [SvelteKit], npm: [svelte, "@sveltejs/kit"]}
  SolidJS: {npm: [solid-js]}
  Ember: {word: true, also: [Ember.js], npm: [ember-source]}

cache:
  Redis:
    python: [redis, aioredis, django-redis, channels-redis]
    npm: [redis, ioredis, "@upstash/redis"]
    go: [github.com/redis/go-redis, github.com/go-redis/redis, github.com/gomodule/redigo]
    maven: [redis.clients, io.lettuce, "org.springframework.boot:spring-boot-starter-data-redis"]
    cargo: [redis]
    gem: [redis]
    composer: [predis/predis, ext-redis]
    image: [redis, valkey]
  Memcached: {python: [pymemcache, pylibmc], npm: [memcached], gem: [dalli], image: [memcached]}

queue:
  Kafka:
    python: [kafka, kafka-python, confluent-kafka, aiokafka]
    npm: [kafkajs]
    go: [github.com/segmentio/kafka-go, github.com/ibm/sarama]
    maven: [org.apache.kafka, org.springframework.kafka]
    cargo: [rdkafka]
    image: [kafka, cp-kafka]
  RabbitMQ:
    python: [pika, aio-pika]
    npm: [amqplib]
    go: [github.com/rabbitmq/amqp091-go]
    maven: [com.rabbitmq]
    gem: [bunny]
    image: [rabbitmq]
  Celery: {python: [celery]}
  BullMQ: {npm: [bullmq, bull]}
  Sidekiq: {gem: [sidekiq]}

real-time transport:
  WebSockets:
    python: [websockets, channels]
    npm: [ws]
    go: [github.com/gorilla/websocket]
    cargo: [tokio-tungstenite]
  Socket.IO: {python: [socketio, python-socketio, flask-socketio], npm: [socket.io, socket.io-client]}

search engine:
  Elasticsearch: {python: [elasticsearch], npm: ["@elastic/elasticsearch"], image: [elasticsearch]}
  OpenSearch: {python: [opensearch-py, opensearchpy], npm: ["@opensearch-project/opensearch"]}

ORM:
  SQLAlchemy: {python: [sqlalchemy, flask-sqlalchemy, sqlmodel]}
  Prisma: {npm: [prisma, "@prisma/client"]}
  TypeORM: {npm: [typeorm]}
  Sequelize: {npm: [sequelize]}
  Drizzle: {npm: [drizzle-orm]}
  GORM: {go: [gorm.io/gorm]}
  Hibernate: {maven: [org.hibernate]}
  Diesel: {cargo: [diesel]}
  Doctrine: {composer: [doctrine/orm]}

API style:
  GraphQL: {python: [graphene, strawberry, strawberry-graphql], npm: [graphql], gem: [graphql]}
  gRPC: {python: [grpc, grpcio], npm: ["@grpc/grpc-js"], go: [google.golang.org/grpc], cargo: [tonic]}

authentication:
  JWT: {python: [jwt, pyjwt], npm: [jsonwebtoken, jose], go: [github.com/golang-jwt/jwt], gem: [jwt]}
  Passport: {npm: [passport]}
  Auth.js: {npm: [next-auth]}
  Devise: {gem: [devise]}

payments:
  Stripe:
    python: [stripe]
    npm: [stripe, "@stripe"]
    go: [github.com/stripe/stripe-go]
    maven: [com.stripe]
    gem: [stripe]
    composer: [stripe]

test framework:
  pytest: {python: [pytest]}
  unittest: {python: [unittest, django.test]}
  Hypothesis: {python: [hypothesis]}
  Jest: {npm: [jest, "@jest/globals"]}
  Vitest: {npm: [vitest]}
  Mocha: {npm: [mocha]}
  Jasmine: {npm: [jasmine]}
  AVA: {npm: [ava]}
  tap: {npm: [tap, tape]}
  node:test: {npm: ["node:test"]}
  Playwright: {python: [playwright], npm: ["@playwright/test"]}
  Cypress: {npm: [cypress]}
  go test: {go: [testing]}
  Testify: {go: [github.com/stretchr/testify]}
  JUnit: {maven: [junit, org.junit]}
  RSpec: {gem: [rspec, rspec-rails]}
  Minitest: {gem: [minitest]}
  PHPUnit: {composer: [phpunit/phpunit]}
