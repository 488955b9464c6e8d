--
-- PostgreSQL database dump
--

\restrict OqU45m73BDUastmizGaWolCDQJ28gUKaVwJzifrUGhQfb79Shr1SNABtChwGze4

-- Dumped from database version 18.6
-- Dumped by pg_dump version 18.6

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: key_text; Type: DOMAIN; Schema: public; Owner: onceward
--

CREATE DOMAIN public.key_text AS text COLLATE pg_catalog."C";


ALTER DOMAIN public.key_text OWNER TO onceward;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: charges; Type: TABLE; Schema: public; Owner: onceward
--

CREATE TABLE public.charges (
    grant_id public.key_text NOT NULL,
    charged_at bigint NOT NULL,
    operation_id public.key_text NOT NULL,
    record text NOT NULL
);


ALTER TABLE public.charges OWNER TO onceward;

--
-- Name: configuration; Type: TABLE; Schema: public; Owner: onceward
--

CREATE TABLE public.configuration (
    only_row bigint NOT NULL,
    digest text NOT NULL,
    freezes text NOT NULL,
    CONSTRAINT configuration_only_row_check CHECK ((only_row = 1))
);


ALTER TABLE public.configuration OWNER TO onceward;

--
-- Name: events; Type: TABLE; Schema: public; Owner: onceward
--

CREATE TABLE public.events (
    subject public.key_text NOT NULL,
    sequence bigint NOT NULL,
    tenant public.key_text NOT NULL,
    log_index bigint,
    record text NOT NULL,
    CONSTRAINT events_log_index_check CHECK ((log_index >= 0))
);


ALTER TABLE public.events OWNER TO onceward;

--
-- Name: grants; Type: TABLE; Schema: public; Owner: onceward
--

CREATE TABLE public.grants (
    id public.key_text NOT NULL,
    tenant public.key_text NOT NULL,
    holder public.key_text NOT NULL,
    issuer public.key_text,
    standing public.key_text,
    ends_at bigint NOT NULL,
    record text NOT NULL
);


ALTER TABLE public.grants OWNER TO onceward;

--
-- Name: logs; Type: TABLE; Schema: public; Owner: onceward
--

CREATE TABLE public.logs (
    tenant public.key_text NOT NULL,
    checkpoint text NOT NULL
);


ALTER TABLE public.logs OWNER TO onceward;

--
-- Name: migrations; Type: TABLE; Schema: public; Owner: onceward
--

CREATE TABLE public.migrations (
    version bigint NOT NULL
);


ALTER TABLE public.migrations OWNER TO onceward;

--
-- Name: operations; Type: TABLE; Schema: public; Owner: onceward
--

CREATE TABLE public.operations (
    id public.key_text NOT NULL,
    tenant public.key_text NOT NULL,
    actor public.key_text NOT NULL,
    idempotency_key public.key_text NOT NULL,
    enrollment public.key_text,
    lifecycle public.key_text NOT NULL,
    unsettled_under public.key_text,
    next_check_at bigint,
    call_digest public.key_text NOT NULL,
    connection public.key_text NOT NULL,
    wrote_at bigint,
    compensates public.key_text,
    fences public.key_text,
    unacknowledged public.key_text,
    record text NOT NULL,
    waits_for public.key_text,
    trace public.key_text
);


ALTER TABLE public.operations OWNER TO onceward;

--
-- Name: policies; Type: TABLE; Schema: public; Owner: onceward
--

CREATE TABLE public.policies (
    digest public.key_text NOT NULL,
    record text NOT NULL
);


ALTER TABLE public.policies OWNER TO onceward;

--
-- Name: records; Type: TABLE; Schema: public; Owner: onceward
--

CREATE TABLE public.records (
    kind public.key_text NOT NULL,
    tenant public.key_text NOT NULL,
    name public.key_text NOT NULL,
    folder public.key_text,
    trace public.key_text,
    due_at bigint,
    ready_at bigint,
    words text,
    record text NOT NULL
);


ALTER TABLE public.records OWNER TO onceward;

--
-- Name: results; Type: TABLE; Schema: public; Owner: onceward
--

CREATE TABLE public.results (
    operation_id public.key_text NOT NULL,
    expires_at bigint NOT NULL,
    record text NOT NULL
);


ALTER TABLE public.results OWNER TO onceward;

--
-- Name: signing_keys; Type: TABLE; Schema: public; Owner: onceward
--

CREATE TABLE public.signing_keys (
    public_key public.key_text NOT NULL
);


ALTER TABLE public.signing_keys OWNER TO onceward;

--
-- Name: slots; Type: TABLE; Schema: public; Owner: onceward
--

CREATE TABLE public.slots (
    identity public.key_text NOT NULL,
    held_at public.key_text,
    record text NOT NULL
);


ALTER TABLE public.slots OWNER TO onceward;

--
-- Name: tiles; Type: TABLE; Schema: public; Owner: onceward
--

CREATE TABLE public.tiles (
    tenant public.key_text NOT NULL,
    level bigint NOT NULL,
    number bigint NOT NULL,
    hashes text NOT NULL
);


ALTER TABLE public.tiles OWNER TO onceward;

--
-- Data for Name: charges; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.charges (grant_id, charged_at, operation_id, record) FROM stdin;
01a2bfea-d05b-7474-a870-6abead7865e9	1798516166817	01a2bfea-d096-719a-8f75-b8e269386776	{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","operation":"01a2bfea-d096-719a-8f75-b8e269386776","at":"2026-12-29T03:49:26.817Z","spend":{"cents":10}}
01a2bfea-d05b-7474-a870-6abead7865e9	1798516166938	01a2bfea-d0f0-73a8-afcd-867905c4b166	{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","operation":"01a2bfea-d0f0-73a8-afcd-867905c4b166","at":"2026-12-29T03:49:26.938Z","spend":{"cents":500}}
01a2bfea-d05b-7474-a870-6abead7865e9	1798516167122	01a2bfea-d1ce-762b-b32c-3e6dcb1408d4	{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","operation":"01a2bfea-d1ce-762b-b32c-3e6dcb1408d4","at":"2026-12-29T03:49:27.122Z","spend":{"cents":40}}
01a2bfea-d05b-7474-a870-6abead7865e9	1798516167192	01a2bfea-d215-75c0-bead-508c53c355b4	{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","operation":"01a2bfea-d215-75c0-bead-508c53c355b4","at":"2026-12-29T03:49:27.192Z","spend":{"cents":50}}
\.


--
-- Data for Name: configuration; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.configuration (only_row, digest, freezes) FROM stdin;
1	sha256:827f2d89e3dc1de2e2b1c3987bac6dafa5f88244ab03ff859adea3b8b7f04fc3	[{"id":"01a2bfea-d313-7082-b107-48c97bc31711","tenant":"acme","scope":{"agent":"helper"},"by":"ops","at":"2026-12-29T03:49:27.444Z","reason":"looping","head":{"sequence":1,"hash":"sha256:cae73245f8c6e07720c99e6eac394004c279cae52f12e9ff151899ecf7691d03"}}]
\.


--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.events (subject, sequence, tenant, log_index, record) FROM stdin;
01a2bfea-d306-7264-a03f-33aa58d0aeb5	2	acme	82	{"tenant":"acme","subject":"01a2bfea-d306-7264-a03f-33aa58d0aeb5","sequence":2,"at":"2026-12-29T03:49:27.435Z","kind":"killed","by":"ops","data":{"reason":"ops killed mandate 01a2bfea-d306-7264-a03f-33aa58d0aeb5: over"},"previous":"sha256:e5a6e4f6470c0cef77532a7d67a182203b1f4cafb7fa86842d4bf619eab5418a","hash":"sha256:47be5811bb81344158a227d1cd649b898f6bd045edd25d341962be1f47bf221e"}
01a2bfea-d306-7264-a03f-33ab430feccf	2	acme	83	{"tenant":"acme","subject":"01a2bfea-d306-7264-a03f-33ab430feccf","sequence":2,"at":"2026-12-29T03:49:27.435Z","kind":"revoked","by":"ops","data":{},"previous":"sha256:69a5eaf812c0d638581a9fb8c89ddd960b69e9ec07c3ece59cecb5dc71d9b6bc","hash":"sha256:936301f859bed044c592cf61f4ee32f37730c3e5a30e03434ce55adca71fb5dc"}
01a2bfea-d2db-750e-a040-793c68650fce	1	acme	67	{"tenant":"acme","subject":"01a2bfea-d2db-750e-a040-793c68650fce","sequence":1,"at":"2026-12-29T03:49:27.389Z","kind":"created","by":"deployer","data":{"queue":"q","workers":["deployer"],"grant":"01a2bfea-d2db-750e-a040-793d7f575983","retry":{"maxAttempts":5,"backoff":"1s","maxBackoff":"5m","on":["LEASE_EXPIRED","WORKER_FAILED","WORKER_STOPPED"],"deadline":"24h","takeover":true,"reuseArtifacts":true},"contract":{"price":{},"failurePrice":{},"privacy":"open","retention":"168h"}},"previous":null,"hash":"sha256:4e938d7da6dbbac77613b4f364bd1f6ed1901959d5b7f3905746ee6192d64d31"}
01a2bfea-d2db-750e-a040-793d7f575983	1	acme	68	{"tenant":"acme","subject":"01a2bfea-d2db-750e-a040-793d7f575983","sequence":1,"at":"2026-12-29T03:49:27.389Z","kind":"issued","by":"deployer","data":{"holder":"task:01a2bfea-d2db-750e-a040-793c68650fce","ancestors":["01a2bfea-d05b-7474-a870-6abead7865e9"],"terms":{"operations":["billing.refund.v1"],"target":{"charge":"*","connection":"billing"},"allow":{},"compensates":"own","delegable":false,"limits":{}},"expiresAt":"2026-12-30T03:49:27.389Z"},"previous":null,"hash":"sha256:765f09cdbc3a6afb8bf732b5cb62e72d4a201ef6753aece272afe93e8f32125c"}
01a2bfea-d2db-750e-a040-793c68650fce	2	acme	69	{"tenant":"acme","subject":"01a2bfea-d2db-750e-a040-793c68650fce","sequence":2,"at":"2026-12-29T03:49:27.395Z","kind":"leased","by":"deployer","data":{"epoch":1,"expiresAt":"2026-12-29T03:49:57.395Z"},"previous":"sha256:4e938d7da6dbbac77613b4f364bd1f6ed1901959d5b7f3905746ee6192d64d31","hash":"sha256:d2d297201338307f8165a370980b9308ce0168a2ff295ab3e3625d194f105368"}
01a2bfea-d2db-750e-a040-793c68650fce	3	acme	74	{"tenant":"acme","subject":"01a2bfea-d2db-750e-a040-793c68650fce","sequence":3,"at":"2026-12-29T03:49:27.413Z","kind":"settled","by":"ops","data":{"status":"canceled","code":"TASK_CANCELED","attempts":1,"charged":{}},"previous":"sha256:d2d297201338307f8165a370980b9308ce0168a2ff295ab3e3625d194f105368","hash":"sha256:cc3a4258f40e6646abcb827c794d50e54dcd7a1b2c9ae91ef2b13350741348bc"}
01a2bfea-d2db-750e-a040-793d7f575983	2	acme	75	{"tenant":"acme","subject":"01a2bfea-d2db-750e-a040-793d7f575983","sequence":2,"at":"2026-12-29T03:49:27.413Z","kind":"revoked","by":"task:01a2bfea-d2db-750e-a040-793c68650fce","data":{},"previous":"sha256:765f09cdbc3a6afb8bf732b5cb62e72d4a201ef6753aece272afe93e8f32125c","hash":"sha256:2c0d74b3fc1e369d1ba5fad445a858e517a7ac8a4363f0d4b8bb584a4c49f8ab"}
01a2bfea-d2fb-76c7-90fd-dde7b4833246	2	acme	78	{"tenant":"acme","subject":"01a2bfea-d2fb-76c7-90fd-dde7b4833246","sequence":2,"at":"2026-12-29T03:49:27.425Z","kind":"ended","by":"ops","data":{"status":"canceled","result":null},"previous":"sha256:c075800a3b4b2a67990f0f1fc0914c5c39b011b1feef9bdcb724ce2eb9560803","hash":"sha256:0ed30c8bb655e05db5d6dbf5e41b3e7df3024eacea677cd6a036a6aa110ef9a4"}
01a2bfea-d05b-7474-a870-6abead7865e9	1	acme	0	{"tenant":"acme","subject":"01a2bfea-d05b-7474-a870-6abead7865e9","sequence":1,"at":"2026-12-29T03:49:26.746Z","kind":"declared","by":null,"data":{"holder":"deployer","ancestors":[],"terms":{"operations":["billing.refund.v1"],"target":{"charge":"*","connection":"billing"},"allow":{},"compensates":"own","delegable":true,"limits":{"spend":{"cents":1000}}},"expiresAt":null},"previous":null,"hash":"sha256:15187e3b0c8bc2fd86520dded7f2bbe192d3018d8f77793b9abc9fef265f600b"}
01a2bfea-d05b-7474-a870-6abfca1a359f	1	acme	1	{"tenant":"acme","subject":"01a2bfea-d05b-7474-a870-6abfca1a359f","sequence":1,"at":"2026-12-29T03:49:26.746Z","kind":"declared","by":null,"data":{"holder":"helper","ancestors":[],"terms":{"operations":["billing.refund.v1"],"target":{"charge":"*","connection":"billing"},"allow":{},"compensates":"own","delegable":false,"limits":{}},"expiresAt":null},"previous":null,"hash":"sha256:7d733084af3a3576a1207d2db3ea60ca610e5a658cf0cccc4f13663f597af0ed"}
01a2bfea-d096-719a-8f75-b8e269386776	1	acme	2	{"tenant":"acme","subject":"01a2bfea-d096-719a-8f75-b8e269386776","sequence":1,"at":"2026-12-29T03:49:26.817Z","kind":"proposed","by":"deployer","data":{"operation":"billing.refund.v1","target":{"charge":"ch_1","connection":"billing"},"requestDigest":"sha256:fa4bf6f4b3cbd46a83091b7bfdfe845b03a4d138080a8733127dc0e72539c48f","chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:fb046061fc49dda402196dfb0d7ee2c67b22434345dab5ddb7b93125163d078e"}
01a2bfea-d096-719a-8f75-b8e269386776	2	acme	3	{"tenant":"acme","subject":"01a2bfea-d096-719a-8f75-b8e269386776","sequence":2,"at":"2026-12-29T03:49:26.817Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":false,"approvals":0,"rules":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:fb046061fc49dda402196dfb0d7ee2c67b22434345dab5ddb7b93125163d078e","hash":"sha256:b9b83868c79d9d5dc7e1342c400688b848061472409a5fb6a4c07e79eaef8a49"}
01a2bfea-d096-719a-8f75-b8e269386776	3	acme	4	{"tenant":"acme","subject":"01a2bfea-d096-719a-8f75-b8e269386776","sequence":3,"at":"2026-12-29T03:49:26.817Z","kind":"planned","by":null,"data":{"version":1,"commandHash":"sha256:82236f8141ebeb949eb0836f527f780ca03969d81a17411336f5e96ea3184cf8","dispatchHash":"sha256:b49d076eb46db2d3a4d38e2ea60ff27b26dbc8098d4cde39247253fd175738b5","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:b9b83868c79d9d5dc7e1342c400688b848061472409a5fb6a4c07e79eaef8a49","hash":"sha256:e001d1572e04e88dac85fb3c5592a98d93dc78cc62af7df05ebfd18973cb14b8"}
01a2bfea-d159-7331-a075-25ff49aa61ed	1	acme	16	{"tenant":"acme","subject":"01a2bfea-d159-7331-a075-25ff49aa61ed","sequence":1,"at":"2026-12-29T03:49:27.005Z","kind":"proposed","by":"deployer","data":{"operation":"billing.refund.v1","target":{"charge":"ch_3","connection":"billing"},"requestDigest":"sha256:a1820227b560e16b81de6dbc03c4a95b9848aa13823501d1a2c11e2435588286","chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:7f777c5a449b38865ff94dbf8a3e5d9d05f7999891c6834b146de3b0696087aa"}
01a2bfea-d096-719a-8f75-b8e269386776	4	acme	5	{"tenant":"acme","subject":"01a2bfea-d096-719a-8f75-b8e269386776","sequence":4,"at":"2026-12-29T03:49:26.817Z","kind":"claimed","by":null,"data":{"attempt":"01a2bfea-d09e-7213-8ee9-75386a02374f","requestDigest":"sha256:c17d90a8b6ee555abe304069bf83b4fa0d0274645203aa6cf08219269bb2aef1","binding":{"version":1,"commandHash":"sha256:82236f8141ebeb949eb0836f527f780ca03969d81a17411336f5e96ea3184cf8","dispatchHash":"sha256:b49d076eb46db2d3a4d38e2ea60ff27b26dbc8098d4cde39247253fd175738b5"},"configuration":"sha256:827f2d89e3dc1de2e2b1c3987bac6dafa5f88244ab03ff859adea3b8b7f04fc3","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:e001d1572e04e88dac85fb3c5592a98d93dc78cc62af7df05ebfd18973cb14b8","hash":"sha256:96864c906bd0634863c6e1ce2b228e7a571aca1437e6075b1682d0d67d6e085d"}
01a2bfea-d096-719a-8f75-b8e269386776	5	acme	6	{"tenant":"acme","subject":"01a2bfea-d096-719a-8f75-b8e269386776","sequence":5,"at":"2026-12-29T03:49:26.832Z","kind":"reply_judged","by":null,"data":{"attempt":"01a2bfea-d09e-7213-8ee9-75386a02374f","finding":"sha256:c7203b988d7f989d8fd0915fb1d608ee0005ee7eb76b8ec8adec24629d1dfa42","result":"sha256:988b9b1f1b8e6e6e78db819b12558279068fa58e1e6311e786c42c18203b4848","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:96864c906bd0634863c6e1ce2b228e7a571aca1437e6075b1682d0d67d6e085d","hash":"sha256:6613c16a478ea4f91f65efb04870f1034d1122f9408a534f979c373befa93fac"}
01a2bfea-d096-719a-8f75-b8e269386776	6	acme	7	{"tenant":"acme","subject":"01a2bfea-d096-719a-8f75-b8e269386776","sequence":6,"at":"2026-12-29T03:49:26.832Z","kind":"committed","by":null,"data":{"state":{"lifecycle":"RESOLVED","commit":"committed","observation":"not_applicable","reservation":"consumed","integrity":"unchecked"}},"previous":"sha256:6613c16a478ea4f91f65efb04870f1034d1122f9408a534f979c373befa93fac","hash":"sha256:f4372c1bbb7b890fabeaee696d17b121757e46930249cab7f739545942a704eb"}
01a2bfea-d0f0-73a8-afcd-867905c4b166	1	acme	8	{"tenant":"acme","subject":"01a2bfea-d0f0-73a8-afcd-867905c4b166","sequence":1,"at":"2026-12-29T03:49:26.904Z","kind":"proposed","by":"deployer","data":{"operation":"billing.refund.v1","target":{"charge":"ch_2","connection":"billing"},"requestDigest":"sha256:6ab885a66a4bb3e44c9afec320c08593bf8d758e5a4d73b5eb3f5050486651ed","chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:688ef60a91da6b6cd2020288bd8fea2146a3ff2ac5f2344813d74f8a2951db9a"}
01a2bfea-d0f0-73a8-afcd-867905c4b166	2	acme	9	{"tenant":"acme","subject":"01a2bfea-d0f0-73a8-afcd-867905c4b166","sequence":2,"at":"2026-12-29T03:49:26.904Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":false,"approvals":0,"rules":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:688ef60a91da6b6cd2020288bd8fea2146a3ff2ac5f2344813d74f8a2951db9a","hash":"sha256:39ce3323226e5e11400edd910726cd44e8505ec2fd875715c306bddcf3f6468c"}
01a2bfea-d0f0-73a8-afcd-867905c4b166	3	acme	10	{"tenant":"acme","subject":"01a2bfea-d0f0-73a8-afcd-867905c4b166","sequence":3,"at":"2026-12-29T03:49:26.904Z","kind":"planned","by":null,"data":{"version":1,"commandHash":"sha256:69a620f47264432487679d360706e2dd4b61d70a49685903629eba2415e0f2cf","dispatchHash":"sha256:378fb43df8d3c0ab06bf714f80e0456d167e98a6fe7219b43439d7ac25a98c07","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:39ce3323226e5e11400edd910726cd44e8505ec2fd875715c306bddcf3f6468c","hash":"sha256:f0ce046a8e3a4c3a39ee2b75b6404e0efa041de70284edf0551ee61026f1d911"}
01a2bfea-d0f0-73a8-afcd-867905c4b166	4	acme	11	{"tenant":"acme","subject":"01a2bfea-d0f0-73a8-afcd-867905c4b166","sequence":4,"at":"2026-12-29T03:49:26.904Z","kind":"review_requested","by":null,"data":{"version":1,"required":1,"approvers":null,"counted":[],"state":{"lifecycle":"AWAITING_APPROVAL","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:f0ce046a8e3a4c3a39ee2b75b6404e0efa041de70284edf0551ee61026f1d911","hash":"sha256:7acb2274c1484573d66d1dd1b6554addbdb7d9b948c197fd8d06658988780661"}
01a2bfea-d0f0-73a8-afcd-867905c4b166	5	acme	12	{"tenant":"acme","subject":"01a2bfea-d0f0-73a8-afcd-867905c4b166","sequence":5,"at":"2026-12-29T03:49:26.922Z","kind":"approved","by":"reviewer","data":{"version":1,"commandHash":"sha256:69a620f47264432487679d360706e2dd4b61d70a49685903629eba2415e0f2cf","dispatchHash":"sha256:378fb43df8d3c0ab06bf714f80e0456d167e98a6fe7219b43439d7ac25a98c07","state":{"lifecycle":"REVALIDATING","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:7acb2274c1484573d66d1dd1b6554addbdb7d9b948c197fd8d06658988780661","hash":"sha256:44a11ae5bf0fe64fea37b6e40f836db78e917c595c8c501be3a53237822d2223"}
01a2bfea-d0f0-73a8-afcd-867905c4b166	6	acme	13	{"tenant":"acme","subject":"01a2bfea-d0f0-73a8-afcd-867905c4b166","sequence":6,"at":"2026-12-29T03:49:26.938Z","kind":"claimed","by":null,"data":{"attempt":"01a2bfea-d116-717c-b3fd-5c37210c8ea3","requestDigest":"sha256:28239e3bc58269bb01004a16250310a747c6c5d8b50dda24aa2cb6c11c68b5e1","binding":{"version":1,"commandHash":"sha256:69a620f47264432487679d360706e2dd4b61d70a49685903629eba2415e0f2cf","dispatchHash":"sha256:378fb43df8d3c0ab06bf714f80e0456d167e98a6fe7219b43439d7ac25a98c07"},"configuration":"sha256:827f2d89e3dc1de2e2b1c3987bac6dafa5f88244ab03ff859adea3b8b7f04fc3","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:44a11ae5bf0fe64fea37b6e40f836db78e917c595c8c501be3a53237822d2223","hash":"sha256:b9000ab8c965e4c1d7ba6ddfa602645fa304bbef68b9414f24f5199f7424e900"}
01a2bfea-d0f0-73a8-afcd-867905c4b166	7	acme	14	{"tenant":"acme","subject":"01a2bfea-d0f0-73a8-afcd-867905c4b166","sequence":7,"at":"2026-12-29T03:49:26.947Z","kind":"reply_judged","by":null,"data":{"attempt":"01a2bfea-d116-717c-b3fd-5c37210c8ea3","finding":"sha256:c7203b988d7f989d8fd0915fb1d608ee0005ee7eb76b8ec8adec24629d1dfa42","result":"sha256:ea4650158f3ee2af1eb6054f70a74f06be64c826c3792d4b29a7e74976dcacc6","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:b9000ab8c965e4c1d7ba6ddfa602645fa304bbef68b9414f24f5199f7424e900","hash":"sha256:f854be04ccb29e96c237a770e07cf56655e44b0985e3514ebe452fa528de497d"}
01a2bfea-d0f0-73a8-afcd-867905c4b166	8	acme	15	{"tenant":"acme","subject":"01a2bfea-d0f0-73a8-afcd-867905c4b166","sequence":8,"at":"2026-12-29T03:49:26.947Z","kind":"committed","by":null,"data":{"state":{"lifecycle":"RESOLVED","commit":"committed","observation":"not_applicable","reservation":"consumed","integrity":"unchecked"}},"previous":"sha256:f854be04ccb29e96c237a770e07cf56655e44b0985e3514ebe452fa528de497d","hash":"sha256:08f22acf70613b2cc34bac41f816831d163d4a6a05a1b1610b013f4226602d22"}
01a2bfea-d159-7331-a075-25ff49aa61ed	2	acme	17	{"tenant":"acme","subject":"01a2bfea-d159-7331-a075-25ff49aa61ed","sequence":2,"at":"2026-12-29T03:49:27.005Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":false,"approvals":0,"rules":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:7f777c5a449b38865ff94dbf8a3e5d9d05f7999891c6834b146de3b0696087aa","hash":"sha256:ca9190106d9785598044d0e96134027c4154fbe42aa2e92ee19c0fdfd904c4e1"}
01a2bfea-d159-7331-a075-25ff49aa61ed	3	acme	18	{"tenant":"acme","subject":"01a2bfea-d159-7331-a075-25ff49aa61ed","sequence":3,"at":"2026-12-29T03:49:27.005Z","kind":"planned","by":null,"data":{"version":1,"commandHash":"sha256:aa91551aa31b3e79f46375aaa998f85755516031e0524e27f32a5b1b9209c841","dispatchHash":"sha256:755364e6a08e7aecf07eb6f333357cdf4b92ace736cf8e9b401ab49acad277e4","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:ca9190106d9785598044d0e96134027c4154fbe42aa2e92ee19c0fdfd904c4e1","hash":"sha256:872d842e1fef183b9b7fb9cc33d9b826969e2e0f069e13972f06eeffb501e943"}
01a2bfea-d159-7331-a075-25ff49aa61ed	4	acme	19	{"tenant":"acme","subject":"01a2bfea-d159-7331-a075-25ff49aa61ed","sequence":4,"at":"2026-12-29T03:49:27.005Z","kind":"review_requested","by":null,"data":{"version":1,"required":1,"approvers":null,"counted":[],"state":{"lifecycle":"AWAITING_APPROVAL","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:872d842e1fef183b9b7fb9cc33d9b826969e2e0f069e13972f06eeffb501e943","hash":"sha256:70c145f612cab3dbe910517830ba8696b6725a4bf530717de45d8deac37ffa05"}
01a2bfea-d159-7331-a075-25ff49aa61ed	5	acme	20	{"tenant":"acme","subject":"01a2bfea-d159-7331-a075-25ff49aa61ed","sequence":5,"at":"2026-12-29T03:49:27.015Z","kind":"denied","by":"reviewer","data":{"code":"REVIEW_REJECTED","state":{"lifecycle":"DENIED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:70c145f612cab3dbe910517830ba8696b6725a4bf530717de45d8deac37ffa05","hash":"sha256:1ba2c027d2250c96a1ddb31ecafcff201cbc96593435c0bd6e9420d87d1225eb"}
01a2bfea-d16d-77da-87dd-a9f46836f12e	1	acme	21	{"tenant":"acme","subject":"01a2bfea-d16d-77da-87dd-a9f46836f12e","sequence":1,"at":"2026-12-29T03:49:27.026Z","kind":"proposed","by":"deployer","data":{"operation":"billing.refund.v1","target":{"charge":"ch_3","connection":"billing"},"requestDigest":"sha256:70f83e0e274eb5a7c439f099d340520edcb8be3a9a6c0e21691f82123716d51e","chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:82ad74c5e3007c975b87ec440b96b5f77a1f9c26926f32fd80137987532cc541"}
01a2bfea-d16d-77da-87dd-a9f46836f12e	2	acme	22	{"tenant":"acme","subject":"01a2bfea-d16d-77da-87dd-a9f46836f12e","sequence":2,"at":"2026-12-29T03:49:27.026Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":false,"approvals":0,"rules":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:82ad74c5e3007c975b87ec440b96b5f77a1f9c26926f32fd80137987532cc541","hash":"sha256:f4413a8bb130c207c2bef122320d4ef1f83de26a301579c5f1456db3f56cd496"}
01a2bfea-d16d-77da-87dd-a9f46836f12e	3	acme	23	{"tenant":"acme","subject":"01a2bfea-d16d-77da-87dd-a9f46836f12e","sequence":3,"at":"2026-12-29T03:49:27.026Z","kind":"planned","by":null,"data":{"version":1,"commandHash":"sha256:172fae8ad78d976b0c1a99427faaa9d3ea985a1fcc805cf92fa7921adb73afc8","dispatchHash":"sha256:e8598bbbec4b8ec1a90653a8ba99399e092e283d8c1741d6948c11b57ff9090d","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:f4413a8bb130c207c2bef122320d4ef1f83de26a301579c5f1456db3f56cd496","hash":"sha256:ff1bd4a875699e46cf5e1a7ab81cff10186b9a7bb6d63194c9ff8093953d926f"}
01a2bfea-d16d-77da-87dd-a9f46836f12e	4	acme	24	{"tenant":"acme","subject":"01a2bfea-d16d-77da-87dd-a9f46836f12e","sequence":4,"at":"2026-12-29T03:49:27.026Z","kind":"review_requested","by":null,"data":{"version":1,"required":1,"approvers":null,"counted":[],"state":{"lifecycle":"AWAITING_APPROVAL","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:ff1bd4a875699e46cf5e1a7ab81cff10186b9a7bb6d63194c9ff8093953d926f","hash":"sha256:f84ac01593f971b6f81bec16b642c71b0da8a52c02ca26dfa6a8df9117e4eb1d"}
01a2bfea-d17a-7041-be4a-cb9eb0a13acb	1	acme	25	{"tenant":"acme","subject":"01a2bfea-d17a-7041-be4a-cb9eb0a13acb","sequence":1,"at":"2026-12-29T03:49:27.037Z","kind":"proposed","by":"deployer","data":{"operation":"billing.refund.v1","target":{"charge":"ch_3","connection":"billing"},"requestDigest":"sha256:f73cee9afe06872fdd81d2cd28d89fd373e4ad2b6db14d2796b6b6fe2e49bbc5","chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:ece6dde5bc4a6e2f401901dbc47f3a124e6e111b74956391c91eb67971427caf"}
01a2bfea-d17a-7041-be4a-cb9eb0a13acb	2	acme	26	{"tenant":"acme","subject":"01a2bfea-d17a-7041-be4a-cb9eb0a13acb","sequence":2,"at":"2026-12-29T03:49:27.037Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":true,"approvals":0,"rules":["policy.cedar#policy0"],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:ece6dde5bc4a6e2f401901dbc47f3a124e6e111b74956391c91eb67971427caf","hash":"sha256:d400562a4a8fcc5bc62e60a53926fa0247bfaa973cd2d4e1b4356962ba344797"}
01a2bfea-d17a-7041-be4a-cb9eb0a13acb	3	acme	27	{"tenant":"acme","subject":"01a2bfea-d17a-7041-be4a-cb9eb0a13acb","sequence":3,"at":"2026-12-29T03:49:27.037Z","kind":"denied","by":null,"data":{"code":"POLICY_DENIED","state":{"lifecycle":"DENIED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:d400562a4a8fcc5bc62e60a53926fa0247bfaa973cd2d4e1b4356962ba344797","hash":"sha256:9fa559fafb2df4ab439ad4096f90ffec080774a4f04cf27be613dc57b4c5ae3c"}
01a2bfea-d185-742d-a8c5-252d1cafb4a8	1	acme	28	{"tenant":"acme","subject":"01a2bfea-d185-742d-a8c5-252d1cafb4a8","sequence":1,"at":"2026-12-29T03:49:27.049Z","kind":"proposed","by":"deployer","data":{"operation":"billing.refund.v1","target":{"charge":"ch_3","connection":"billing"},"requestDigest":"sha256:0ec27332b5160f21fcd54668883e0c5d6430fa6f0b3ffae9bf7a817f9d064ed8","chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:97e4fdb1ba8696dece7d445e6799cabca4fde790ecd5a9b8a1b95a3611c5811b"}
01a2bfea-d185-742d-a8c5-252d1cafb4a8	2	acme	29	{"tenant":"acme","subject":"01a2bfea-d185-742d-a8c5-252d1cafb4a8","sequence":2,"at":"2026-12-29T03:49:27.049Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":false,"approvals":0,"rules":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:97e4fdb1ba8696dece7d445e6799cabca4fde790ecd5a9b8a1b95a3611c5811b","hash":"sha256:fde9e5632fd95e56027b3a8689f116f849682fc2c3df2db43c9ab26606c2e228"}
01a2bfea-d185-742d-a8c5-252d1cafb4a8	3	acme	30	{"tenant":"acme","subject":"01a2bfea-d185-742d-a8c5-252d1cafb4a8","sequence":3,"at":"2026-12-29T03:49:27.049Z","kind":"planned","by":null,"data":{"version":1,"commandHash":"sha256:50425e518000cb5c83fe3fb31a095a6d25ade22d556c245834f3c2ed40a42ff1","dispatchHash":"sha256:56f37042add866c8b8a0092c366cd6b4731d3243f7515fcc0b3d68c47d4cd4bd","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:fde9e5632fd95e56027b3a8689f116f849682fc2c3df2db43c9ab26606c2e228","hash":"sha256:77b6e4dea0ea8a2b6525344bb550d3b1ea35312dbbfdfcce94a86f56e49ac1f9"}
01a2bfea-d185-742d-a8c5-252d1cafb4a8	4	acme	31	{"tenant":"acme","subject":"01a2bfea-d185-742d-a8c5-252d1cafb4a8","sequence":4,"at":"2026-12-29T03:49:27.049Z","kind":"claimed","by":null,"data":{"attempt":"01a2bfea-d187-7306-9862-5832a1166bdd","requestDigest":"sha256:4824343b5c7f62e57793a6e12fa5a0caf7eaa1acece27fd96e9c25f0f9f6797b","binding":{"version":1,"commandHash":"sha256:50425e518000cb5c83fe3fb31a095a6d25ade22d556c245834f3c2ed40a42ff1","dispatchHash":"sha256:56f37042add866c8b8a0092c366cd6b4731d3243f7515fcc0b3d68c47d4cd4bd"},"configuration":"sha256:827f2d89e3dc1de2e2b1c3987bac6dafa5f88244ab03ff859adea3b8b7f04fc3","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:77b6e4dea0ea8a2b6525344bb550d3b1ea35312dbbfdfcce94a86f56e49ac1f9","hash":"sha256:dd08896459eef4b35210d43cb8527b9911dd3a7c82f1b3309e55ccf73d296b38"}
01a2bfea-d185-742d-a8c5-252d1cafb4a8	5	acme	32	{"tenant":"acme","subject":"01a2bfea-d185-742d-a8c5-252d1cafb4a8","sequence":5,"at":"2026-12-29T03:49:27.056Z","kind":"reply_judged","by":null,"data":{"attempt":"01a2bfea-d187-7306-9862-5832a1166bdd","finding":"sha256:b973f9c0f610b18513c0ce881792ff86f2057b9f0a27e65d9e4155334cd8cdc4","result":"sha256:91d752b8c99c98e6e468c234b761314975bd6d4d9462669de643b4154a1eecee","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:dd08896459eef4b35210d43cb8527b9911dd3a7c82f1b3309e55ccf73d296b38","hash":"sha256:e965631313ab0012e09552c99dffc62aaabaa0e2704bd30ae2c5d0458c290af2"}
01a2bfea-d185-742d-a8c5-252d1cafb4a8	6	acme	33	{"tenant":"acme","subject":"01a2bfea-d185-742d-a8c5-252d1cafb4a8","sequence":6,"at":"2026-12-29T03:49:27.056Z","kind":"rejected","by":null,"data":{"code":"TARGET_REFUSED","state":{"lifecycle":"RESOLVED","commit":"rejected","observation":"not_applicable","reservation":"released","integrity":"unchecked"}},"previous":"sha256:e965631313ab0012e09552c99dffc62aaabaa0e2704bd30ae2c5d0458c290af2","hash":"sha256:c9708219242ea269586b0832246d66005de4ed4dff1dc38bb5ec4642db13790b"}
01a2bfea-d1ce-762b-b32c-3e6dcb1408d4	1	acme	34	{"tenant":"acme","subject":"01a2bfea-d1ce-762b-b32c-3e6dcb1408d4","sequence":1,"at":"2026-12-29T03:49:27.122Z","kind":"proposed","by":"deployer","data":{"operation":"billing.refund.v1","target":{"charge":"ch_held","connection":"billing"},"requestDigest":"sha256:76b015e678b86d522e58866735ecdfc0ad1cc37c862499abeede8532603c5b23","chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:a6b68bd8ee9458fda2b23ebc02cf7be8dcc97412ccb12e8431e87b3c8d6ecca0"}
01a2bfea-d1ce-762b-b32c-3e6dcb1408d4	2	acme	35	{"tenant":"acme","subject":"01a2bfea-d1ce-762b-b32c-3e6dcb1408d4","sequence":2,"at":"2026-12-29T03:49:27.122Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":false,"approvals":0,"rules":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:a6b68bd8ee9458fda2b23ebc02cf7be8dcc97412ccb12e8431e87b3c8d6ecca0","hash":"sha256:0ae4bad740cfb9f20cda0ea6399d200b1ea583224fa25c76485fa6e1045a5651"}
01a2bfea-d1ce-762b-b32c-3e6dcb1408d4	3	acme	36	{"tenant":"acme","subject":"01a2bfea-d1ce-762b-b32c-3e6dcb1408d4","sequence":3,"at":"2026-12-29T03:49:27.122Z","kind":"planned","by":null,"data":{"version":1,"commandHash":"sha256:8fa2d43394a8cf9ec5377eaa7a7d8c1dadabab2bd6966eae839fa67c261f3167","dispatchHash":"sha256:b4614cb22f30509ac093b66ac2a42acfb864e7a52b0411734407f5b85e243532","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:0ae4bad740cfb9f20cda0ea6399d200b1ea583224fa25c76485fa6e1045a5651","hash":"sha256:45c666e27b97a6230f5cc06d6cd87e45189d8aebf64dda140d0642723c10776d"}
01a2bfea-d1ce-762b-b32c-3e6dcb1408d4	4	acme	37	{"tenant":"acme","subject":"01a2bfea-d1ce-762b-b32c-3e6dcb1408d4","sequence":4,"at":"2026-12-29T03:49:27.122Z","kind":"claimed","by":null,"data":{"attempt":"01a2bfea-d1d1-70c2-9a68-b09bec8bbfa8","requestDigest":"sha256:06693b8a8e05253d89de3eef5e40770bf7cb7924758f1582126abf65dc4b93a0","binding":{"version":1,"commandHash":"sha256:8fa2d43394a8cf9ec5377eaa7a7d8c1dadabab2bd6966eae839fa67c261f3167","dispatchHash":"sha256:b4614cb22f30509ac093b66ac2a42acfb864e7a52b0411734407f5b85e243532"},"configuration":"sha256:827f2d89e3dc1de2e2b1c3987bac6dafa5f88244ab03ff859adea3b8b7f04fc3","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:45c666e27b97a6230f5cc06d6cd87e45189d8aebf64dda140d0642723c10776d","hash":"sha256:99a43e82921cde3671f43b52a9f4f1ea9473e6366b78d7647611ba888877acb5"}
01a2bfea-d1ce-762b-b32c-3e6dcb1408d4	5	acme	38	{"tenant":"acme","subject":"01a2bfea-d1ce-762b-b32c-3e6dcb1408d4","sequence":5,"at":"2026-12-29T03:49:27.132Z","kind":"reply_judged","by":null,"data":{"attempt":"01a2bfea-d1d1-70c2-9a68-b09bec8bbfa8","finding":"sha256:90b293a45845df46dbdbd2034ce462cdd656514f0a8ba22fcdc813709266a678","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:99a43e82921cde3671f43b52a9f4f1ea9473e6366b78d7647611ba888877acb5","hash":"sha256:f56c8b05b94bbf892ed36f9d28bfc3abf144b72303f009ef3910e6bc327f829a"}
01a2bfea-d1ce-762b-b32c-3e6dcb1408d4	6	acme	39	{"tenant":"acme","subject":"01a2bfea-d1ce-762b-b32c-3e6dcb1408d4","sequence":6,"at":"2026-12-29T03:49:27.132Z","kind":"unknown","by":null,"data":{"code":"REPLY_LOST","state":{"lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:f56c8b05b94bbf892ed36f9d28bfc3abf144b72303f009ef3910e6bc327f829a","hash":"sha256:d0bdbb9ba47a99bad2f6e6a98ddb82a157e25573d664ef881a7996d48c43ccbd"}
01a2bfea-d1ce-762b-b32c-3e6dcb1408d4	7	acme	40	{"tenant":"acme","subject":"01a2bfea-d1ce-762b-b32c-3e6dcb1408d4","sequence":7,"at":"2026-12-29T03:49:27.146Z","kind":"history_read","by":null,"data":{"attempt":"01a2bfea-d1d1-70c2-9a68-b09bec8bbfa8","finding":"sha256:b362b132b7a0bf2d6d9516ef364b873506e288ee3747b4ce09159028b5128434","state":{"lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:d0bdbb9ba47a99bad2f6e6a98ddb82a157e25573d664ef881a7996d48c43ccbd","hash":"sha256:7a54745a738fdaca140e5a9d95ff7c3f777b1fda27360b4a989401fcbba59c8b"}
01a2bfea-d215-75c0-bead-508c53c355b4	1	acme	41	{"tenant":"acme","subject":"01a2bfea-d215-75c0-bead-508c53c355b4","sequence":1,"at":"2026-12-29T03:49:27.192Z","kind":"proposed","by":"deployer","data":{"operation":"billing.refund.v1","target":{"charge":"ch_released","connection":"billing"},"requestDigest":"sha256:5f9c0ecafa0f3a255ed9a1072f39e66173d2f08a0a7fa73fbfffc8a997f8931e","chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:e8b5f05bec5534d78f3f3cc6518d25f8eb2d4a69192e4fd76d865108be0ddb4f"}
01a2bfea-d215-75c0-bead-508c53c355b4	2	acme	42	{"tenant":"acme","subject":"01a2bfea-d215-75c0-bead-508c53c355b4","sequence":2,"at":"2026-12-29T03:49:27.192Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":false,"approvals":0,"rules":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:e8b5f05bec5534d78f3f3cc6518d25f8eb2d4a69192e4fd76d865108be0ddb4f","hash":"sha256:7ca14b275e53ffe9dea40d9162353d291150d0146b3005ba42bbf8ac12e49720"}
01a2bfea-d215-75c0-bead-508c53c355b4	3	acme	43	{"tenant":"acme","subject":"01a2bfea-d215-75c0-bead-508c53c355b4","sequence":3,"at":"2026-12-29T03:49:27.192Z","kind":"planned","by":null,"data":{"version":1,"commandHash":"sha256:e653a94bcb637d3382935d2c0887b208507c937d415a135472e4a95aaa3bd505","dispatchHash":"sha256:9269abf7b2d471706a7b78785e68c21f8be0e754a247cb5a276f8e1a29fa159e","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:7ca14b275e53ffe9dea40d9162353d291150d0146b3005ba42bbf8ac12e49720","hash":"sha256:cca9b3eeeaa1c6f03f80e4ffd2becfc01b5814aaf599fea8fd977ba9891d5882"}
01a2bfea-d215-75c0-bead-508c53c355b4	4	acme	44	{"tenant":"acme","subject":"01a2bfea-d215-75c0-bead-508c53c355b4","sequence":4,"at":"2026-12-29T03:49:27.192Z","kind":"claimed","by":null,"data":{"attempt":"01a2bfea-d218-7536-868e-57e30265f55e","requestDigest":"sha256:85da1f4285ace40464fb21caab3e564d2500a954b257f7231c43502b997d8612","binding":{"version":1,"commandHash":"sha256:e653a94bcb637d3382935d2c0887b208507c937d415a135472e4a95aaa3bd505","dispatchHash":"sha256:9269abf7b2d471706a7b78785e68c21f8be0e754a247cb5a276f8e1a29fa159e"},"configuration":"sha256:827f2d89e3dc1de2e2b1c3987bac6dafa5f88244ab03ff859adea3b8b7f04fc3","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:cca9b3eeeaa1c6f03f80e4ffd2becfc01b5814aaf599fea8fd977ba9891d5882","hash":"sha256:5daaa11ac2270eb5669e40185d90028d620095dc5d86b3eecf52568c938354df"}
01a2bfea-d215-75c0-bead-508c53c355b4	5	acme	45	{"tenant":"acme","subject":"01a2bfea-d215-75c0-bead-508c53c355b4","sequence":5,"at":"2026-12-29T03:49:27.201Z","kind":"reply_judged","by":null,"data":{"attempt":"01a2bfea-d218-7536-868e-57e30265f55e","finding":"sha256:90b293a45845df46dbdbd2034ce462cdd656514f0a8ba22fcdc813709266a678","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:5daaa11ac2270eb5669e40185d90028d620095dc5d86b3eecf52568c938354df","hash":"sha256:1b1dbb7f74917078c091a2e336f866e5ef21965ab7425ac2a39873044f2fe8e2"}
01a2bfea-d215-75c0-bead-508c53c355b4	6	acme	46	{"tenant":"acme","subject":"01a2bfea-d215-75c0-bead-508c53c355b4","sequence":6,"at":"2026-12-29T03:49:27.201Z","kind":"unknown","by":null,"data":{"code":"REPLY_LOST","state":{"lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:1b1dbb7f74917078c091a2e336f866e5ef21965ab7425ac2a39873044f2fe8e2","hash":"sha256:ca7ac0a028a3b679a0cafe3c0efd05cc8f6e9bb23bd985411d9a1ef485c68ec3"}
01a2bfea-d215-75c0-bead-508c53c355b4	7	acme	47	{"tenant":"acme","subject":"01a2bfea-d215-75c0-bead-508c53c355b4","sequence":7,"at":"2026-12-29T03:49:27.207Z","kind":"history_read","by":null,"data":{"attempt":"01a2bfea-d218-7536-868e-57e30265f55e","finding":"sha256:b362b132b7a0bf2d6d9516ef364b873506e288ee3747b4ce09159028b5128434","state":{"lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:ca7ac0a028a3b679a0cafe3c0efd05cc8f6e9bb23bd985411d9a1ef485c68ec3","hash":"sha256:b0c48bd6c6a11f2f442ca51ece8d382ab8b2fd5e9856900ee549439f4ba14eec"}
01a2bfea-d215-75c0-bead-508c53c355b4	8	acme	48	{"tenant":"acme","subject":"01a2bfea-d215-75c0-bead-508c53c355b4","sequence":8,"at":"2026-12-29T03:49:27.262Z","kind":"release_signed","by":"ops","data":{"reason":"checked","state":{"lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:b0c48bd6c6a11f2f442ca51ece8d382ab8b2fd5e9856900ee549439f4ba14eec","hash":"sha256:b5a7237dc2ecb0cf03bd0695eea4d5eb9712e07b04f1343b1b8f15f624c3f8c5"}
01a2bfea-d215-75c0-bead-508c53c355b4	9	acme	49	{"tenant":"acme","subject":"01a2bfea-d215-75c0-bead-508c53c355b4","sequence":9,"at":"2026-12-29T03:49:27.269Z","kind":"release_signed","by":"second-ops","data":{"reason":"checked","state":{"lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:b5a7237dc2ecb0cf03bd0695eea4d5eb9712e07b04f1343b1b8f15f624c3f8c5","hash":"sha256:cbc639185cbb4bd392e9049e492662bd8b7e0c47028e77213853e795a0201159"}
01a2bfea-d215-75c0-bead-508c53c355b4	10	acme	50	{"tenant":"acme","subject":"01a2bfea-d215-75c0-bead-508c53c355b4","sequence":10,"at":"2026-12-29T03:49:27.269Z","kind":"vacated","by":null,"data":{"fence":null,"state":{"lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:cbc639185cbb4bd392e9049e492662bd8b7e0c47028e77213853e795a0201159","hash":"sha256:4c2b739dc31e0eec45101c7a649e0793d8dc20b56e57d0654b951ffb8a1e9606"}
01a2bfea-d26b-76f4-be6d-717e82c6bebd	1	acme	51	{"tenant":"acme","subject":"01a2bfea-d26b-76f4-be6d-717e82c6bebd","sequence":1,"at":"2026-12-29T03:49:27.278Z","kind":"proposed","by":"firefighter","data":{"operation":"billing.refund.v1","target":{"charge":"ch_4","connection":"billing"},"requestDigest":"sha256:1c1746eac2e2fc6b44fc1f374962c69852274581a6554bb7dfb326a5d84f9407","chain":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:13c64f831712187072065c434d7fa837aa19c05b13fa566aea40db0095cff37a"}
01a2bfea-d26b-76f4-be6d-717e82c6bebd	2	acme	52	{"tenant":"acme","subject":"01a2bfea-d26b-76f4-be6d-717e82c6bebd","sequence":2,"at":"2026-12-29T03:49:27.278Z","kind":"glass_broken","by":"firefighter","data":{"reason":"now","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:13c64f831712187072065c434d7fa837aa19c05b13fa566aea40db0095cff37a","hash":"sha256:c6d56cb03df17e366bed37b95d4c7189258a79dca1df1e2fdc686816cd1de292"}
01a2bfea-d26b-76f4-be6d-717e82c6bebd	3	acme	53	{"tenant":"acme","subject":"01a2bfea-d26b-76f4-be6d-717e82c6bebd","sequence":3,"at":"2026-12-29T03:49:27.278Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":false,"approvals":0,"rules":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:c6d56cb03df17e366bed37b95d4c7189258a79dca1df1e2fdc686816cd1de292","hash":"sha256:4ee2d76fa1fdcac717da05255026cc51ddbfcecdd5ddb35cc3bfc70b54b292ab"}
01a2bfea-d26b-76f4-be6d-717e82c6bebd	4	acme	54	{"tenant":"acme","subject":"01a2bfea-d26b-76f4-be6d-717e82c6bebd","sequence":4,"at":"2026-12-29T03:49:27.278Z","kind":"planned","by":null,"data":{"version":1,"commandHash":"sha256:54e5adc2bdeadc9a9d1d976543450c2d38a21dd62f26e81679549309146a431a","dispatchHash":"sha256:66ec8cdfcd89794c502fa36440446a94eaf45927d61ddedcaa149e9420d36776","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:4ee2d76fa1fdcac717da05255026cc51ddbfcecdd5ddb35cc3bfc70b54b292ab","hash":"sha256:d8678bf9068aae1f75ba714cc0b69a75fa4be16af9876a0f5f6058eed78dc05d"}
01a2bfea-d26b-76f4-be6d-717e82c6bebd	5	acme	55	{"tenant":"acme","subject":"01a2bfea-d26b-76f4-be6d-717e82c6bebd","sequence":5,"at":"2026-12-29T03:49:27.278Z","kind":"safeguards_passed","by":null,"data":{"holds":[],"freezes":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:d8678bf9068aae1f75ba714cc0b69a75fa4be16af9876a0f5f6058eed78dc05d","hash":"sha256:595030e4f71f4ab58b7098a63419eec54cfebb028765f4dbd8938193e768adbf"}
01a2bfea-d26b-76f4-be6d-717e82c6bebd	6	acme	56	{"tenant":"acme","subject":"01a2bfea-d26b-76f4-be6d-717e82c6bebd","sequence":6,"at":"2026-12-29T03:49:27.278Z","kind":"claimed","by":null,"data":{"attempt":"01a2bfea-d26e-7387-9086-4d98b924ad42","requestDigest":"sha256:49b64725ebd5961a77a3d2cb11f50297d9eafb9c192ecc2e9defeefdd0b65fdd","binding":{"version":1,"commandHash":"sha256:54e5adc2bdeadc9a9d1d976543450c2d38a21dd62f26e81679549309146a431a","dispatchHash":"sha256:66ec8cdfcd89794c502fa36440446a94eaf45927d61ddedcaa149e9420d36776"},"configuration":"sha256:827f2d89e3dc1de2e2b1c3987bac6dafa5f88244ab03ff859adea3b8b7f04fc3","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:595030e4f71f4ab58b7098a63419eec54cfebb028765f4dbd8938193e768adbf","hash":"sha256:0ff0d8508fcd6b3be53a34b88a571973096ed0c1a7a16d58f1593063c3994eb4"}
01a2bfea-d26b-76f4-be6d-717e82c6bebd	7	acme	57	{"tenant":"acme","subject":"01a2bfea-d26b-76f4-be6d-717e82c6bebd","sequence":7,"at":"2026-12-29T03:49:27.287Z","kind":"reply_judged","by":null,"data":{"attempt":"01a2bfea-d26e-7387-9086-4d98b924ad42","finding":"sha256:c7203b988d7f989d8fd0915fb1d608ee0005ee7eb76b8ec8adec24629d1dfa42","result":"sha256:393d39d535b033be4cef65e55011359df0f54652e8f9494f8038eac634298fe3","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:0ff0d8508fcd6b3be53a34b88a571973096ed0c1a7a16d58f1593063c3994eb4","hash":"sha256:72f286c52b3c2b9db2d2c0d0e50f492ca7ccce5b939aab9dde99995f9ffafc38"}
01a2bfea-d26b-76f4-be6d-717e82c6bebd	8	acme	58	{"tenant":"acme","subject":"01a2bfea-d26b-76f4-be6d-717e82c6bebd","sequence":8,"at":"2026-12-29T03:49:27.287Z","kind":"committed","by":null,"data":{"state":{"lifecycle":"RESOLVED","commit":"committed","observation":"not_applicable","reservation":"consumed","integrity":"unchecked"}},"previous":"sha256:72f286c52b3c2b9db2d2c0d0e50f492ca7ccce5b939aab9dde99995f9ffafc38","hash":"sha256:ff09c1e508035263bf7ad4ca9de7e3806f36af9f43d2d37747da5cdaf5e7e9be"}
01a2bfea-d26b-76f4-be6d-717e82c6bebd	9	acme	59	{"tenant":"acme","subject":"01a2bfea-d26b-76f4-be6d-717e82c6bebd","sequence":9,"at":"2026-12-29T03:49:27.349Z","kind":"acknowledged","by":"ops","data":{"reason":"fine","state":{"lifecycle":"RESOLVED","commit":"committed","observation":"not_applicable","reservation":"consumed","integrity":"unchecked"}},"previous":"sha256:ff09c1e508035263bf7ad4ca9de7e3806f36af9f43d2d37747da5cdaf5e7e9be","hash":"sha256:da853cafe48e25df9fd6f7953fc35f1f02e28f104bf70c6b2a2186f581c32cbc"}
01a2bfea-d2bf-7739-9964-f7ca2c471d30	1	acme	60	{"tenant":"acme","subject":"01a2bfea-d2bf-7739-9964-f7ca2c471d30","sequence":1,"at":"2026-12-29T03:49:27.360Z","kind":"issued","by":"deployer","data":{"holder":"helper","ancestors":["01a2bfea-d05b-7474-a870-6abead7865e9"],"terms":{"operations":["billing.refund.v1"],"target":{"charge":"ch_9","connection":"billing"},"allow":{},"compensates":"own","delegable":false,"limits":{"spend":{"cents":1000}}},"expiresAt":"2026-12-29T04:49:27.360Z"},"previous":null,"hash":"sha256:d9f9312f55bc5eb94b2a5e4f576f9dadc304b861fe024a5919c1e3f5ab835f3d"}
01a2bfea-d2bf-7739-9964-f7ca2c471d30	2	acme	61	{"tenant":"acme","subject":"01a2bfea-d2bf-7739-9964-f7ca2c471d30","sequence":2,"at":"2026-12-29T03:49:27.366Z","kind":"revoked","by":"ops","data":{},"previous":"sha256:d9f9312f55bc5eb94b2a5e4f576f9dadc304b861fe024a5919c1e3f5ab835f3d","hash":"sha256:beb281c686fde3b8a6a1c9f8dcaf4ab45e2cd775fae60c583db5d7dc256d8eb3"}
01a2bfea-d2ce-7433-8bf6-b913a0392a16	1	acme	62	{"tenant":"acme","subject":"01a2bfea-d2ce-7433-8bf6-b913a0392a16","sequence":1,"at":"2026-12-29T03:49:27.378Z","kind":"proposed","by":"deployer","data":{"operation":"billing.refund.v1","target":{"charge":"ch_6","connection":"billing"},"requestDigest":"sha256:d62d401a36f27951e8f3270a535b04ad387d5c4d9461fb30d21bb22fb49de959","chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:2a0eee29c386d5b2f59b5eae54261fd740c8b3d0c340beecf13847ede44684d0"}
01a2bfea-d2ce-7433-8bf6-b913a0392a16	2	acme	63	{"tenant":"acme","subject":"01a2bfea-d2ce-7433-8bf6-b913a0392a16","sequence":2,"at":"2026-12-29T03:49:27.378Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":false,"approvals":0,"rules":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:2a0eee29c386d5b2f59b5eae54261fd740c8b3d0c340beecf13847ede44684d0","hash":"sha256:f33c066ea3956edbd5e676e64ca555ce098210550fb5219d78c125a13737a294"}
01a2bfea-d2ce-7433-8bf6-b913a0392a16	3	acme	64	{"tenant":"acme","subject":"01a2bfea-d2ce-7433-8bf6-b913a0392a16","sequence":3,"at":"2026-12-29T03:49:27.378Z","kind":"staged","by":null,"data":{"ttl":"15m","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:f33c066ea3956edbd5e676e64ca555ce098210550fb5219d78c125a13737a294","hash":"sha256:0e5617c72bf08b8db05e4e6f095fdf3cc6abb3870a4889f31ecbe998d17e12c2"}
01a2bfea-d2ce-7433-8bf6-b913a0392a16	4	acme	65	{"tenant":"acme","subject":"01a2bfea-d2ce-7433-8bf6-b913a0392a16","sequence":4,"at":"2026-12-29T03:49:27.378Z","kind":"planned","by":null,"data":{"version":1,"commandHash":"sha256:b14b261e0d4d6d5aeefa87803bf93da57f0f1846d1f61d31c0786681dd656fcb","dispatchHash":"sha256:2e3c5e9e945f525767c249188cfab61bc84abc9c82f22d05859a8002f8178ed3","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:0e5617c72bf08b8db05e4e6f095fdf3cc6abb3870a4889f31ecbe998d17e12c2","hash":"sha256:37801ad9e205136997428e35cbd3c36fcf2d70223a4f2c104468ef0af67c87f6"}
01a2bfea-d2ce-7433-8bf6-b913a0392a16	5	acme	66	{"tenant":"acme","subject":"01a2bfea-d2ce-7433-8bf6-b913a0392a16","sequence":5,"at":"2026-12-29T03:49:27.378Z","kind":"prepared","by":null,"data":{"commitBy":"2026-12-29T04:04:27.378Z","state":{"lifecycle":"ADMITTED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:37801ad9e205136997428e35cbd3c36fcf2d70223a4f2c104468ef0af67c87f6","hash":"sha256:5e2525a91bdd09ed8801b87340b72ac5788ce059214824013822f668802cfb55"}
01a2bfea-d2e7-76d1-ac8f-08104d4e0685	1	acme	70	{"tenant":"acme","subject":"01a2bfea-d2e7-76d1-ac8f-08104d4e0685","sequence":1,"at":"2026-12-29T03:49:27.405Z","kind":"proposed","by":"task:01a2bfea-d2db-750e-a040-793c68650fce","data":{"operation":"billing.refund.v1","target":{"charge":"ch_6","connection":"billing"},"requestDigest":"sha256:22c3f6729dcb9d4f369602b884cabc44b29f0c9c5bba1ec1c39c51ac12db8f80","chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"},{"grant":"01a2bfea-d2db-750e-a040-793d7f575983","holder":"task:01a2bfea-d2db-750e-a040-793c68650fce","bond":{"task":"01a2bfea-d2db-750e-a040-793c68650fce"}}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:9fe81ee040b1d366aa4eaa7f1de8422aaf73930577f6b75c2c0fa3c4f7143181"}
01a2bfea-d2e7-76d1-ac8f-08104d4e0685	2	acme	71	{"tenant":"acme","subject":"01a2bfea-d2e7-76d1-ac8f-08104d4e0685","sequence":2,"at":"2026-12-29T03:49:27.405Z","kind":"attributed","by":"deployer","data":{"under":{"bond":{"task":"01a2bfea-d2db-750e-a040-793c68650fce"},"by":"deployer","epoch":1},"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:9fe81ee040b1d366aa4eaa7f1de8422aaf73930577f6b75c2c0fa3c4f7143181","hash":"sha256:a0c9bd291558e70a27ffc05d3df283644c993d2dd581a65ee32de9138e0f6d2d"}
01a2bfea-d2e7-76d1-ac8f-08104d4e0685	3	acme	72	{"tenant":"acme","subject":"01a2bfea-d2e7-76d1-ac8f-08104d4e0685","sequence":3,"at":"2026-12-29T03:49:27.405Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":true,"approvals":0,"rules":["policy.cedar#policy0"],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:a0c9bd291558e70a27ffc05d3df283644c993d2dd581a65ee32de9138e0f6d2d","hash":"sha256:9b313b143f5c924dfe59198c696149b5a58e3bd9ee57a500d8745aa66095528c"}
01a2bfea-d2e7-76d1-ac8f-08104d4e0685	4	acme	73	{"tenant":"acme","subject":"01a2bfea-d2e7-76d1-ac8f-08104d4e0685","sequence":4,"at":"2026-12-29T03:49:27.405Z","kind":"denied","by":null,"data":{"code":"POLICY_DENIED","state":{"lifecycle":"DENIED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:9b313b143f5c924dfe59198c696149b5a58e3bd9ee57a500d8745aa66095528c","hash":"sha256:910065c955c2e22a3d36f864ada52add583c2de48e2a34a89c2cf912e983e39e"}
01a2bfea-d2fb-76c7-90fd-dde7b4833246	1	acme	76	{"tenant":"acme","subject":"01a2bfea-d2fb-76c7-90fd-dde7b4833246","sequence":1,"at":"2026-12-29T03:49:27.420Z","kind":"opened","by":"deployer","data":{"participants":["deployer","helper"],"grant":"01a2bfea-d2fb-76c7-90fd-dde834bc8d2b","contract":{"partialSettlement":false,"replayFor":"1m"},"budget":{"frames":100000,"bytes":67108864,"limits":{}}},"previous":null,"hash":"sha256:c075800a3b4b2a67990f0f1fc0914c5c39b011b1feef9bdcb724ce2eb9560803"}
01a2bfea-d2fb-76c7-90fd-dde834bc8d2b	1	acme	77	{"tenant":"acme","subject":"01a2bfea-d2fb-76c7-90fd-dde834bc8d2b","sequence":1,"at":"2026-12-29T03:49:27.420Z","kind":"issued","by":"deployer","data":{"holder":"session:01a2bfea-d2fb-76c7-90fd-dde7b4833246","ancestors":["01a2bfea-d05b-7474-a870-6abead7865e9"],"terms":{"operations":["billing.refund.v1"],"target":{"charge":"*","connection":"billing"},"allow":{},"compensates":"own","delegable":false,"limits":{}},"expiresAt":"2026-12-29T04:49:27.420Z"},"previous":null,"hash":"sha256:56a81ed38f7e6a2af164713ccd8dadfc26b926a05bec645b6506823c677d9c14"}
01a2bfea-d2fb-76c7-90fd-dde834bc8d2b	2	acme	79	{"tenant":"acme","subject":"01a2bfea-d2fb-76c7-90fd-dde834bc8d2b","sequence":2,"at":"2026-12-29T03:49:27.425Z","kind":"revoked","by":"session:01a2bfea-d2fb-76c7-90fd-dde7b4833246","data":{},"previous":"sha256:56a81ed38f7e6a2af164713ccd8dadfc26b926a05bec645b6506823c677d9c14","hash":"sha256:5db7bcbace5cc26ab2b3d38b10ec9f6fe06e2785033290fb8e159f2c5e56b975"}
01a2bfea-d306-7264-a03f-33aa58d0aeb5	1	acme	80	{"tenant":"acme","subject":"01a2bfea-d306-7264-a03f-33aa58d0aeb5","sequence":1,"at":"2026-12-29T03:49:27.430Z","kind":"issued","by":"ops","data":{"terms":{"agent":"helper","events":["com.example.order.*"],"permitted":{"operations":[],"target":{},"allow":{},"compensates":"own"},"prohibited":[],"rate":{"count":100,"per":"1h"},"notifications":{"count":100,"per":"1h"},"quiet":{"timeZone":"UTC","periods":[]},"budget":{"money":{"cents":50},"compute":{"tokens":1000}},"data":{"fields":["/data/order"],"retention":"1h"},"renewal":{"every":"1h","by":[]},"lifetime":"24h","escalation":{"to":"reviewer","on":[]},"approvals":[],"delegable":false},"grant":"01a2bfea-d306-7264-a03f-33ab430feccf"},"previous":null,"hash":"sha256:e5a6e4f6470c0cef77532a7d67a182203b1f4cafb7fa86842d4bf619eab5418a"}
01a2bfea-d306-7264-a03f-33ab430feccf	1	acme	81	{"tenant":"acme","subject":"01a2bfea-d306-7264-a03f-33ab430feccf","sequence":1,"at":"2026-12-29T03:49:27.430Z","kind":"issued","by":"ops","data":{"holder":"helper","ancestors":[],"terms":{"operations":[],"target":{},"allow":{},"compensates":"own","delegable":false,"limits":{"spend":{"cents":50}}},"expiresAt":"2026-12-30T03:49:27.430Z"},"previous":null,"hash":"sha256:69a5eaf812c0d638581a9fb8c89ddd960b69e9ec07c3ece59cecb5dc71d9b6bc"}
01a2bfea-d310-70e1-b759-b0b4ab77401a	1	acme	84	{"tenant":"acme","subject":"01a2bfea-d310-70e1-b759-b0b4ab77401a","sequence":1,"at":"2026-12-29T03:49:27.440Z","kind":"created","by":"ops","data":{"workspace":"desk","owner":"ops","members":["helper"]},"previous":null,"hash":"sha256:f7429e8b8026752ecae5ce8eb640d2682830976b1c95d43da91675e6877acf5d"}
01a2bfea-d313-7082-b107-48c97bc31711	1	acme	85	{"tenant":"acme","subject":"01a2bfea-d313-7082-b107-48c97bc31711","sequence":1,"at":"2026-12-29T03:49:27.444Z","kind":"frozen","by":"ops","data":{"scope":{"agent":"helper"},"reason":"looping"},"previous":null,"hash":"sha256:cae73245f8c6e07720c99e6eac394004c279cae52f12e9ff151899ecf7691d03"}
\.


--
-- Data for Name: grants; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.grants (id, tenant, holder, issuer, standing, ends_at, record) FROM stdin;
01a2bfea-d05b-7474-a870-6abfca1a359f	acme	helper	\N	refunds	9223372036854775807	{"id":"01a2bfea-d05b-7474-a870-6abfca1a359f","tenant":"acme","holder":"helper","issuer":null,"standing":"refunds","ancestors":[],"operations":["billing.refund.v1"],"target":{"charge":"*","connection":"billing"},"allow":{},"compensates":"own","delegable":false,"limits":{},"issuedAt":"2026-12-29T03:49:26.746Z","expiresAt":null,"revocation":null,"usage":{"since":"1970-01-01T00:00:00.000Z","commits":0,"spend":{},"inFlight":0,"unknown":0},"head":{"sequence":1,"hash":"sha256:7d733084af3a3576a1207d2db3ea60ca610e5a658cf0cccc4f13663f597af0ed"}}
01a2bfea-d05b-7474-a870-6abead7865e9	acme	deployer	\N	refunds	9223372036854775807	{"id":"01a2bfea-d05b-7474-a870-6abead7865e9","tenant":"acme","holder":"deployer","issuer":null,"standing":"refunds","ancestors":[],"operations":["billing.refund.v1"],"target":{"charge":"*","connection":"billing"},"allow":{},"compensates":"own","delegable":true,"limits":{"spend":{"cents":1000}},"issuedAt":"2026-12-29T03:49:26.746Z","expiresAt":null,"revocation":null,"usage":{"since":"1970-01-01T00:00:00.000Z","commits":4,"spend":{"cents":600},"inFlight":0,"unknown":1},"head":{"sequence":1,"hash":"sha256:15187e3b0c8bc2fd86520dded7f2bbe192d3018d8f77793b9abc9fef265f600b"}}
01a2bfea-d2bf-7739-9964-f7ca2c471d30	acme	helper	deployer	\N	0	{"id":"01a2bfea-d2bf-7739-9964-f7ca2c471d30","tenant":"acme","holder":"helper","issuer":"deployer","standing":null,"ancestors":["01a2bfea-d05b-7474-a870-6abead7865e9"],"operations":["billing.refund.v1"],"target":{"charge":"ch_9","connection":"billing"},"allow":{},"compensates":"own","delegable":false,"limits":{"spend":{"cents":1000}},"issuedAt":"2026-12-29T03:49:27.360Z","expiresAt":"2026-12-29T04:49:27.360Z","revocation":{"at":"2026-12-29T03:49:27.366Z","by":"ops"},"usage":{"since":"1970-01-01T00:00:00.000Z","commits":0,"spend":{},"inFlight":0,"unknown":0},"head":{"sequence":2,"hash":"sha256:beb281c686fde3b8a6a1c9f8dcaf4ab45e2cd775fae60c583db5d7dc256d8eb3"}}
01a2bfea-d2db-750e-a040-793d7f575983	acme	task:01a2bfea-d2db-750e-a040-793c68650fce	deployer	\N	0	{"id":"01a2bfea-d2db-750e-a040-793d7f575983","tenant":"acme","holder":"task:01a2bfea-d2db-750e-a040-793c68650fce","owner":"deployer","bond":{"task":"01a2bfea-d2db-750e-a040-793c68650fce"},"issuer":"deployer","standing":null,"ancestors":["01a2bfea-d05b-7474-a870-6abead7865e9"],"operations":["billing.refund.v1"],"target":{"charge":"*","connection":"billing"},"allow":{},"compensates":"own","delegable":false,"limits":{},"issuedAt":"2026-12-29T03:49:27.389Z","expiresAt":"2026-12-30T03:49:27.389Z","revocation":{"at":"2026-12-29T03:49:27.413Z","by":"task:01a2bfea-d2db-750e-a040-793c68650fce"},"usage":{"since":"1970-01-01T00:00:00.000Z","commits":0,"spend":{},"inFlight":0,"unknown":0},"head":{"sequence":2,"hash":"sha256:2c0d74b3fc1e369d1ba5fad445a858e517a7ac8a4363f0d4b8bb584a4c49f8ab"}}
01a2bfea-d2fb-76c7-90fd-dde834bc8d2b	acme	session:01a2bfea-d2fb-76c7-90fd-dde7b4833246	deployer	\N	0	{"id":"01a2bfea-d2fb-76c7-90fd-dde834bc8d2b","tenant":"acme","holder":"session:01a2bfea-d2fb-76c7-90fd-dde7b4833246","owner":"deployer","bond":{"session":"01a2bfea-d2fb-76c7-90fd-dde7b4833246"},"issuer":"deployer","standing":null,"ancestors":["01a2bfea-d05b-7474-a870-6abead7865e9"],"operations":["billing.refund.v1"],"target":{"charge":"*","connection":"billing"},"allow":{},"compensates":"own","delegable":false,"limits":{},"issuedAt":"2026-12-29T03:49:27.420Z","expiresAt":"2026-12-29T04:49:27.420Z","revocation":{"at":"2026-12-29T03:49:27.425Z","by":"session:01a2bfea-d2fb-76c7-90fd-dde7b4833246"},"usage":{"since":"1970-01-01T00:00:00.000Z","commits":0,"spend":{},"inFlight":0,"unknown":0},"head":{"sequence":2,"hash":"sha256:5db7bcbace5cc26ab2b3d38b10ec9f6fe06e2785033290fb8e159f2c5e56b975"}}
01a2bfea-d306-7264-a03f-33ab430feccf	acme	helper	ops	\N	0	{"id":"01a2bfea-d306-7264-a03f-33ab430feccf","tenant":"acme","holder":"helper","bond":{"mandate":"01a2bfea-d306-7264-a03f-33aa58d0aeb5"},"issuer":"ops","standing":null,"ancestors":[],"operations":[],"target":{},"allow":{},"compensates":"own","delegable":false,"limits":{"spend":{"cents":50}},"issuedAt":"2026-12-29T03:49:27.430Z","expiresAt":"2026-12-30T03:49:27.430Z","revocation":{"at":"2026-12-29T03:49:27.435Z","by":"ops"},"usage":{"since":"1970-01-01T00:00:00.000Z","commits":0,"spend":{},"inFlight":0,"unknown":0},"head":{"sequence":2,"hash":"sha256:936301f859bed044c592cf61f4ee32f37730c3e5a30e03434ce55adca71fb5dc"}}
\.


--
-- Data for Name: logs; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.logs (tenant, checkpoint) FROM stdin;
acme	onceward/acme/01a2bfea-d33f-700f-a65b-82a2fe249025\n86\n95W9sQsAqRJRaQTocS9A1/BXHkh0e/B5DqUBoex9adQ=\n\n— onceward/acme/01a2bfea-d33f-700f-a65b-82a2fe249025 5pjlVb6nLMvMlU+cNFIRfAeASgqSoCPbIW/klm9JBGi64LiH121KRzjZHie/3EcqtgNRTmF1KB6yqlkQ15ka3fHBoAA=\n
\.


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.migrations (version) FROM stdin;
1
2
3
\.


--
-- Data for Name: operations; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.operations (id, tenant, actor, idempotency_key, enrollment, lifecycle, unsettled_under, next_check_at, call_digest, connection, wrote_at, compensates, fences, unacknowledged, record, waits_for, trace) FROM stdin;
01a2bfea-d096-719a-8f75-b8e269386776	acme	deployer	kept	refunds	RESOLVED	\N	\N	sha256:9b678ed7d21d0c384f10df1275ccd9023bbd3c63305402ccf96d1f835c98f3b4	billing	1798516166817	\N	\N	\N	{"id":"01a2bfea-d096-719a-8f75-b8e269386776","version":1,"traceId":"01a2bfea-d09c-72e2-900a-04178c77ce2c","tenant":"acme","actor":"deployer","actorOwner":"ops","operation":"billing.refund.v1","target":{"charge":"ch_1","connection":"billing"},"connection":"billing","input":{"amount":10},"grantRef":"01a2bfea-d05b-7474-a870-6abead7865e9","idempotencyKey":"kept","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:fa4bf6f4b3cbd46a83091b7bfdfe845b03a4d138080a8733127dc0e72539c48f","lifecycle":"RESOLVED","commit":"committed","observation":"not_applicable","reservation":"consumed","integrity":"unchecked","reason":null,"result":null,"resultDigest":"sha256:988b9b1f1b8e6e6e78db819b12558279068fa58e1e6311e786c42c18203b4848","resultExpiresAt":"2026-12-30T03:49:26.832Z","waiting":null,"chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":10},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":null,"approvals":0,"rules":[]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":{"slot":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_1\\"}","baseline":{},"change":{"before":null,"after":null},"endpoint":"http://127.0.0.1:21447/v1","request":{"method":"POST","url":"http://127.0.0.1:21447/v1/refunds","headers":{"content-type":"application/x-www-form-urlencoded"},"body":"amount=10&charge=ch_1&metadata%5Breference%5D=01a2bfea-d096-719a-8f75-b8e269386776"}},"commandHash":"sha256:82236f8141ebeb949eb0836f527f780ca03969d81a17411336f5e96ea3184cf8","dispatchHash":"sha256:b49d076eb46db2d3a4d38e2ea60ff27b26dbc8098d4cde39247253fd175738b5","review":{"required":0,"approvers":null,"rejection":null},"approvals":[],"attempts":[{"id":"01a2bfea-d09e-7213-8ee9-75386a02374f","claimedAt":"2026-12-29T03:49:26.817Z","leaseExpiresAt":"2026-12-29T03:49:38.817Z","guards":{},"request":"{\\"method\\":\\"POST\\",\\"url\\":\\"http://127.0.0.1:21447/v1/refunds\\",\\"headers\\":{\\"content-type\\":\\"application/x-www-form-urlencoded\\"},\\"body\\":\\"amount=10&charge=ch_1&metadata%5Breference%5D=01a2bfea-d096-719a-8f75-b8e269386776\\"}","requestDigest":"sha256:c17d90a8b6ee555abe304069bf83b4fa0d0274645203aa6cf08219269bb2aef1","reply":{"verdict":"committed","value":null,"integrity":"unchecked","evidence":{"from":"request","status":201}},"history":null}],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T03:49:26.817Z","updatedAt":"2026-12-29T03:49:26.832Z","expiresAt":"2026-12-29T04:49:26.817Z","settledAt":"2026-12-29T03:49:26.832Z","restoredAt":null,"nextCheckAt":null,"head":{"sequence":6,"hash":"sha256:f4372c1bbb7b890fabeaee696d17b121757e46930249cab7f739545942a704eb"}}	\N	01a2bfea-d09c-72e2-900a-04178c77ce2c
01a2bfea-d0f0-73a8-afcd-867905c4b166	acme	deployer	6bf8db77497f95cacc7420c7b5ab7dcc	refunds	RESOLVED	\N	\N	sha256:dfc43bc85bb74cec239964f3d5a938f78e75de667e8fb180b11d7c82e9197ef8	billing	1798516166938	\N	\N	\N	{"id":"01a2bfea-d0f0-73a8-afcd-867905c4b166","version":1,"traceId":"01a2bfea-d0f2-742f-b4f1-a36dbe9fa72d","tenant":"acme","actor":"deployer","actorOwner":"ops","operation":"billing.refund.v1","target":{"charge":"ch_2","connection":"billing"},"connection":"billing","input":{"amount":500},"grantRef":"01a2bfea-d05b-7474-a870-6abead7865e9","idempotencyKey":"6bf8db77497f95cacc7420c7b5ab7dcc","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:6ab885a66a4bb3e44c9afec320c08593bf8d758e5a4d73b5eb3f5050486651ed","lifecycle":"RESOLVED","commit":"committed","observation":"not_applicable","reservation":"consumed","integrity":"unchecked","reason":null,"result":null,"resultDigest":"sha256:ea4650158f3ee2af1eb6054f70a74f06be64c826c3792d4b29a7e74976dcacc6","resultExpiresAt":"2026-12-30T03:49:26.947Z","waiting":null,"chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":500},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":null,"approvals":0,"rules":[]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":{"slot":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_2\\"}","baseline":{},"change":{"before":null,"after":null},"endpoint":"http://127.0.0.1:21447/v1","request":{"method":"POST","url":"http://127.0.0.1:21447/v1/refunds","headers":{"content-type":"application/x-www-form-urlencoded"},"body":"amount=500&charge=ch_2&metadata%5Breference%5D=01a2bfea-d0f0-73a8-afcd-867905c4b166"}},"commandHash":"sha256:69a620f47264432487679d360706e2dd4b61d70a49685903629eba2415e0f2cf","dispatchHash":"sha256:378fb43df8d3c0ab06bf714f80e0456d167e98a6fe7219b43439d7ac25a98c07","review":{"required":1,"approvers":null,"rejection":null},"approvals":[{"approver":"reviewer","at":"2026-12-29T03:49:26.922Z","version":1,"commandHash":"sha256:69a620f47264432487679d360706e2dd4b61d70a49685903629eba2415e0f2cf","dispatchHash":"sha256:378fb43df8d3c0ab06bf714f80e0456d167e98a6fe7219b43439d7ac25a98c07"}],"attempts":[{"id":"01a2bfea-d116-717c-b3fd-5c37210c8ea3","claimedAt":"2026-12-29T03:49:26.938Z","leaseExpiresAt":"2026-12-29T03:49:38.938Z","guards":{},"request":"{\\"method\\":\\"POST\\",\\"url\\":\\"http://127.0.0.1:21447/v1/refunds\\",\\"headers\\":{\\"content-type\\":\\"application/x-www-form-urlencoded\\"},\\"body\\":\\"amount=500&charge=ch_2&metadata%5Breference%5D=01a2bfea-d0f0-73a8-afcd-867905c4b166\\"}","requestDigest":"sha256:28239e3bc58269bb01004a16250310a747c6c5d8b50dda24aa2cb6c11c68b5e1","reply":{"verdict":"committed","value":null,"integrity":"unchecked","evidence":{"from":"request","status":201}},"history":null}],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T03:49:26.904Z","updatedAt":"2026-12-29T03:49:26.947Z","expiresAt":"2026-12-29T04:49:26.904Z","settledAt":"2026-12-29T03:49:26.947Z","restoredAt":null,"nextCheckAt":null,"head":{"sequence":8,"hash":"sha256:08f22acf70613b2cc34bac41f816831d163d4a6a05a1b1610b013f4226602d22"}}	\N	01a2bfea-d0f2-742f-b4f1-a36dbe9fa72d
01a2bfea-d159-7331-a075-25ff49aa61ed	acme	deployer	1c45b97bcd70c3327df7b6de680143ad	refunds	DENIED	\N	\N	sha256:f6f66c3eb9651645bf3486426e906ed55fdf4b6a8b5ad1b292373d9526e9e4e4	billing	\N	\N	\N	\N	{"id":"01a2bfea-d159-7331-a075-25ff49aa61ed","version":1,"traceId":"01a2bfea-d15a-723a-9bb2-7e71b1ebca2e","tenant":"acme","actor":"deployer","actorOwner":"ops","operation":"billing.refund.v1","target":{"charge":"ch_3","connection":"billing"},"connection":"billing","input":{"amount":200},"grantRef":"01a2bfea-d05b-7474-a870-6abead7865e9","idempotencyKey":"1c45b97bcd70c3327df7b6de680143ad","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:a1820227b560e16b81de6dbc03c4a95b9848aa13823501d1a2c11e2435588286","lifecycle":"DENIED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked","reason":{"code":"REVIEW_REJECTED","message":"reviewer rejected it: zu groß"},"result":null,"resultDigest":null,"resultExpiresAt":null,"waiting":null,"chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":200},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":null,"approvals":0,"rules":[]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":{"slot":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_3\\"}","baseline":{},"change":{"before":null,"after":null},"endpoint":"http://127.0.0.1:21447/v1","request":{"method":"POST","url":"http://127.0.0.1:21447/v1/refunds","headers":{"content-type":"application/x-www-form-urlencoded"},"body":"amount=200&charge=ch_3&metadata%5Breference%5D=01a2bfea-d159-7331-a075-25ff49aa61ed"}},"commandHash":"sha256:aa91551aa31b3e79f46375aaa998f85755516031e0524e27f32a5b1b9209c841","dispatchHash":"sha256:755364e6a08e7aecf07eb6f333357cdf4b92ace736cf8e9b401ab49acad277e4","review":{"required":1,"approvers":null,"rejection":{"by":"reviewer","at":"2026-12-29T03:49:27.015Z","reason":"zu groß"}},"approvals":[],"attempts":[],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T03:49:27.005Z","updatedAt":"2026-12-29T03:49:27.015Z","expiresAt":"2026-12-29T04:49:27.005Z","settledAt":"2026-12-29T03:49:27.015Z","restoredAt":null,"nextCheckAt":null,"head":{"sequence":5,"hash":"sha256:1ba2c027d2250c96a1ddb31ecafcff201cbc96593435c0bd6e9420d87d1225eb"}}	\N	01a2bfea-d15a-723a-9bb2-7e71b1ebca2e
01a2bfea-d2e7-76d1-ac8f-08104d4e0685	acme	task:01a2bfea-d2db-750e-a040-793c68650fce	e8139bac7d66bf634e141665905acb31	refunds	DENIED	\N	\N	sha256:c4d7952e38f4555abc2f1c59420468846717d71710debace7e81dcf9f8a87765	billing	\N	\N	\N	\N	{"id":"01a2bfea-d2e7-76d1-ac8f-08104d4e0685","version":1,"traceId":"01a2bfea-d2db-750e-a040-793c68650fce","tenant":"acme","actor":"task:01a2bfea-d2db-750e-a040-793c68650fce","actorOwner":"ops","under":{"bond":{"task":"01a2bfea-d2db-750e-a040-793c68650fce"},"by":"deployer","epoch":1},"operation":"billing.refund.v1","target":{"charge":"ch_6","connection":"billing"},"connection":"billing","input":{"amount":13},"grantRef":"01a2bfea-d2db-750e-a040-793d7f575983","idempotencyKey":"e8139bac7d66bf634e141665905acb31","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:22c3f6729dcb9d4f369602b884cabc44b29f0c9c5bba1ec1c39c51ac12db8f80","lifecycle":"DENIED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked","reason":{"code":"POLICY_DENIED","message":"policy rule policy.cedar#policy0 forbids this for deployer"},"result":null,"resultDigest":null,"resultExpiresAt":null,"waiting":null,"chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"},{"grant":"01a2bfea-d2db-750e-a040-793d7f575983","holder":"task:01a2bfea-d2db-750e-a040-793c68650fce","bond":{"task":"01a2bfea-d2db-750e-a040-793c68650fce"}}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":13},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":"policy rule policy.cedar#policy0 forbids this for deployer","approvals":0,"rules":["policy.cedar#policy0"]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":null,"commandHash":null,"dispatchHash":null,"review":{"required":0,"approvers":null,"rejection":null},"approvals":[],"attempts":[],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T03:49:27.405Z","updatedAt":"2026-12-29T03:49:27.405Z","expiresAt":"2026-12-29T04:49:27.405Z","settledAt":"2026-12-29T03:49:27.405Z","restoredAt":null,"nextCheckAt":null,"head":{"sequence":4,"hash":"sha256:910065c955c2e22a3d36f864ada52add583c2de48e2a34a89c2cf912e983e39e"}}	\N	01a2bfea-d2db-750e-a040-793c68650fce
01a2bfea-d215-75c0-bead-508c53c355b4	acme	deployer	0f9e5e869e4caa2dc286f72bf5f3f6da	refunds	UNKNOWN	01a2bfea-d05b-7474-a870-6abead7865e9	1798516167713	sha256:b0096d0af40d402331091be03515415035d3120bbc2def53cbd7505a91ebed5c	billing	1798516167192	\N	\N	\N	{"id":"01a2bfea-d215-75c0-bead-508c53c355b4","version":1,"traceId":"01a2bfea-d216-7674-b9e8-ec7623aa5d2d","tenant":"acme","actor":"deployer","actorOwner":"ops","operation":"billing.refund.v1","target":{"charge":"ch_released","connection":"billing"},"connection":"billing","input":{"amount":50},"grantRef":"01a2bfea-d05b-7474-a870-6abead7865e9","idempotencyKey":"0f9e5e869e4caa2dc286f72bf5f3f6da","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:5f9c0ecafa0f3a255ed9a1072f39e66173d2f08a0a7fa73fbfffc8a997f8931e","lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked","reason":{"code":"REPLY_LOST","message":"the connection ended before the whole reply: connection closed before message completed; no lookup is declared that could settle it"},"result":null,"resultDigest":null,"resultExpiresAt":null,"waiting":null,"chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":50},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":null,"approvals":0,"rules":[]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":{"slot":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_released\\"}","baseline":{},"change":{"before":null,"after":null},"endpoint":"http://127.0.0.1:21447/v1","request":{"method":"POST","url":"http://127.0.0.1:21447/v1/refunds","headers":{"content-type":"application/x-www-form-urlencoded"},"body":"amount=50&charge=ch_released&metadata%5Breference%5D=01a2bfea-d215-75c0-bead-508c53c355b4"}},"commandHash":"sha256:e653a94bcb637d3382935d2c0887b208507c937d415a135472e4a95aaa3bd505","dispatchHash":"sha256:9269abf7b2d471706a7b78785e68c21f8be0e754a247cb5a276f8e1a29fa159e","review":{"required":0,"approvers":null,"rejection":null},"approvals":[],"attempts":[{"id":"01a2bfea-d218-7536-868e-57e30265f55e","claimedAt":"2026-12-29T03:49:27.192Z","leaseExpiresAt":"2026-12-29T03:49:39.192Z","guards":{},"request":"{\\"method\\":\\"POST\\",\\"url\\":\\"http://127.0.0.1:21447/v1/refunds\\",\\"headers\\":{\\"content-type\\":\\"application/x-www-form-urlencoded\\"},\\"body\\":\\"amount=50&charge=ch_released&metadata%5Breference%5D=01a2bfea-d215-75c0-bead-508c53c355b4\\"}","requestDigest":"sha256:85da1f4285ace40464fb21caab3e564d2500a954b257f7231c43502b997d8612","reply":{"verdict":"unknown","reason":{"code":"REPLY_LOST","message":"the connection ended before the whole reply: connection closed before message completed"},"evidence":null},"history":{"verdict":"unknown","reason":{"code":"REPLY_LOST","message":"the connection ended before the whole reply: connection closed before message completed; no lookup is declared that could settle it"},"evidence":null}}],"observations":[],"release":[{"by":"ops","at":"2026-12-29T03:49:27.262Z","reason":"checked"},{"by":"second-ops","at":"2026-12-29T03:49:27.269Z","reason":"checked"}],"vacated":{"at":"2026-12-29T03:49:27.269Z","fence":null},"createdAt":"2026-12-29T03:49:27.192Z","updatedAt":"2026-12-29T03:49:27.269Z","expiresAt":"2026-12-29T04:49:27.192Z","settledAt":null,"restoredAt":null,"nextCheckAt":"2026-12-29T03:49:27.713Z","head":{"sequence":10,"hash":"sha256:4c2b739dc31e0eec45101c7a649e0793d8dc20b56e57d0654b951ffb8a1e9606"}}	\N	01a2bfea-d216-7674-b9e8-ec7623aa5d2d
01a2bfea-d16d-77da-87dd-a9f46836f12e	acme	deployer	91630dd2e26c346c08c70902b3958bb2	refunds	AWAITING_APPROVAL	01a2bfea-d05b-7474-a870-6abead7865e9	1798519767026	sha256:eb6ae42228903679a730b1c15fe0c26876e4e7ac0cb75540dc087ec340c4f58f	billing	\N	\N	\N	\N	{"id":"01a2bfea-d16d-77da-87dd-a9f46836f12e","version":1,"traceId":"01a2bfea-d16e-7645-ba37-12ff867bb5f9","tenant":"acme","actor":"deployer","actorOwner":"ops","operation":"billing.refund.v1","target":{"charge":"ch_3","connection":"billing"},"connection":"billing","input":{"amount":201},"grantRef":"01a2bfea-d05b-7474-a870-6abead7865e9","idempotencyKey":"91630dd2e26c346c08c70902b3958bb2","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:70f83e0e274eb5a7c439f099d340520edcb8be3a9a6c0e21691f82123716d51e","lifecycle":"AWAITING_APPROVAL","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked","reason":null,"result":null,"resultDigest":null,"resultExpiresAt":null,"waiting":null,"chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":201},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":null,"approvals":0,"rules":[]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":{"slot":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_3\\"}","baseline":{},"change":{"before":null,"after":null},"endpoint":"http://127.0.0.1:21447/v1","request":{"method":"POST","url":"http://127.0.0.1:21447/v1/refunds","headers":{"content-type":"application/x-www-form-urlencoded"},"body":"amount=201&charge=ch_3&metadata%5Breference%5D=01a2bfea-d16d-77da-87dd-a9f46836f12e"}},"commandHash":"sha256:172fae8ad78d976b0c1a99427faaa9d3ea985a1fcc805cf92fa7921adb73afc8","dispatchHash":"sha256:e8598bbbec4b8ec1a90653a8ba99399e092e283d8c1741d6948c11b57ff9090d","review":{"required":1,"approvers":null,"rejection":null},"approvals":[],"attempts":[],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T03:49:27.026Z","updatedAt":"2026-12-29T03:49:27.026Z","expiresAt":"2026-12-29T04:49:27.026Z","settledAt":null,"restoredAt":null,"nextCheckAt":"2026-12-29T04:49:27.026Z","head":{"sequence":4,"hash":"sha256:f84ac01593f971b6f81bec16b642c71b0da8a52c02ca26dfa6a8df9117e4eb1d"}}	\N	01a2bfea-d16e-7645-ba37-12ff867bb5f9
01a2bfea-d17a-7041-be4a-cb9eb0a13acb	acme	deployer	02c3e686eb0cf82746092caabadda37f	refunds	DENIED	\N	\N	sha256:52e63448d00bfb9da473dc0e5813446c0f294138d4fe3b5c4e3d92c493df60ba	billing	\N	\N	\N	\N	{"id":"01a2bfea-d17a-7041-be4a-cb9eb0a13acb","version":1,"traceId":"01a2bfea-d17b-76fd-8372-1dcd648c8f60","tenant":"acme","actor":"deployer","actorOwner":"ops","operation":"billing.refund.v1","target":{"charge":"ch_3","connection":"billing"},"connection":"billing","input":{"amount":13},"grantRef":"01a2bfea-d05b-7474-a870-6abead7865e9","idempotencyKey":"02c3e686eb0cf82746092caabadda37f","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:f73cee9afe06872fdd81d2cd28d89fd373e4ad2b6db14d2796b6b6fe2e49bbc5","lifecycle":"DENIED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked","reason":{"code":"POLICY_DENIED","message":"policy rule policy.cedar#policy0 forbids this for deployer"},"result":null,"resultDigest":null,"resultExpiresAt":null,"waiting":null,"chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":13},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":"policy rule policy.cedar#policy0 forbids this for deployer","approvals":0,"rules":["policy.cedar#policy0"]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":null,"commandHash":null,"dispatchHash":null,"review":{"required":0,"approvers":null,"rejection":null},"approvals":[],"attempts":[],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T03:49:27.037Z","updatedAt":"2026-12-29T03:49:27.037Z","expiresAt":"2026-12-29T04:49:27.037Z","settledAt":"2026-12-29T03:49:27.037Z","restoredAt":null,"nextCheckAt":null,"head":{"sequence":3,"hash":"sha256:9fa559fafb2df4ab439ad4096f90ffec080774a4f04cf27be613dc57b4c5ae3c"}}	\N	01a2bfea-d17b-76fd-8372-1dcd648c8f60
01a2bfea-d185-742d-a8c5-252d1cafb4a8	acme	deployer	adeacf5d754c29ff0da361e07aa2d56f	refunds	RESOLVED	\N	\N	sha256:52ab1623481cb843b65eaeea334af4d54db32b3895da231861199a66cd71fce6	billing	\N	\N	\N	\N	{"id":"01a2bfea-d185-742d-a8c5-252d1cafb4a8","version":1,"traceId":"01a2bfea-d186-7289-99e9-b606d6dcd758","tenant":"acme","actor":"deployer","actorOwner":"ops","operation":"billing.refund.v1","target":{"charge":"ch_3","connection":"billing"},"connection":"billing","input":{"amount":1},"grantRef":"01a2bfea-d05b-7474-a870-6abead7865e9","idempotencyKey":"adeacf5d754c29ff0da361e07aa2d56f","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:0ec27332b5160f21fcd54668883e0c5d6430fa6f0b3ffae9bf7a817f9d064ed8","lifecycle":"RESOLVED","commit":"rejected","observation":"not_applicable","reservation":"released","integrity":"unchecked","reason":{"code":"TARGET_REFUSED","message":"the API's 400 to the request shows that it was refused"},"result":null,"resultDigest":"sha256:91d752b8c99c98e6e468c234b761314975bd6d4d9462669de643b4154a1eecee","resultExpiresAt":"2026-12-30T03:49:27.056Z","waiting":null,"chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":1},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":null,"approvals":0,"rules":[]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":{"slot":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_3\\"}","baseline":{},"change":{"before":null,"after":null},"endpoint":"http://127.0.0.1:21447/v1","request":{"method":"POST","url":"http://127.0.0.1:21447/v1/refunds","headers":{"content-type":"application/x-www-form-urlencoded"},"body":"amount=1&charge=ch_3&metadata%5Breference%5D=01a2bfea-d185-742d-a8c5-252d1cafb4a8"}},"commandHash":"sha256:50425e518000cb5c83fe3fb31a095a6d25ade22d556c245834f3c2ed40a42ff1","dispatchHash":"sha256:56f37042add866c8b8a0092c366cd6b4731d3243f7515fcc0b3d68c47d4cd4bd","review":{"required":0,"approvers":null,"rejection":null},"approvals":[],"attempts":[{"id":"01a2bfea-d187-7306-9862-5832a1166bdd","claimedAt":"2026-12-29T03:49:27.049Z","leaseExpiresAt":"2026-12-29T03:49:39.049Z","guards":{},"request":"{\\"method\\":\\"POST\\",\\"url\\":\\"http://127.0.0.1:21447/v1/refunds\\",\\"headers\\":{\\"content-type\\":\\"application/x-www-form-urlencoded\\"},\\"body\\":\\"amount=1&charge=ch_3&metadata%5Breference%5D=01a2bfea-d185-742d-a8c5-252d1cafb4a8\\"}","requestDigest":"sha256:4824343b5c7f62e57793a6e12fa5a0caf7eaa1acece27fd96e9c25f0f9f6797b","reply":{"verdict":"rejected","reason":{"code":"TARGET_REFUSED","message":"the API's 400 to the request shows that it was refused"},"evidence":{"from":"request","status":400}},"history":null}],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T03:49:27.049Z","updatedAt":"2026-12-29T03:49:27.056Z","expiresAt":"2026-12-29T04:49:27.049Z","settledAt":"2026-12-29T03:49:27.056Z","restoredAt":null,"nextCheckAt":null,"head":{"sequence":6,"hash":"sha256:c9708219242ea269586b0832246d66005de4ed4dff1dc38bb5ec4642db13790b"}}	\N	01a2bfea-d186-7289-99e9-b606d6dcd758
01a2bfea-d26b-76f4-be6d-717e82c6bebd	acme	firefighter	4fe358853a40708c467da8b3cc25741d	refunds	RESOLVED	\N	\N	sha256:65c0b2eb386d409aa13bf96f6c1a8a3ee49fc4a3a7d80f341cfe9e2297b88e7f	billing	1798516167278	\N	\N	\N	{"id":"01a2bfea-d26b-76f4-be6d-717e82c6bebd","version":1,"traceId":"01a2bfea-d26c-754c-bd87-fd329742b629","tenant":"acme","actor":"firefighter","actorOwner":null,"operation":"billing.refund.v1","target":{"charge":"ch_4","connection":"billing"},"connection":"billing","input":{"amount":7},"grantRef":null,"idempotencyKey":"4fe358853a40708c467da8b3cc25741d","compensates":null,"fences":null,"breakGlass":{"reason":"now","review":{"by":"ops","at":"2026-12-29T03:49:27.349Z","reason":"fine"}},"requestDigest":"sha256:1c1746eac2e2fc6b44fc1f374962c69852274581a6554bb7dfb326a5d84f9407","lifecycle":"RESOLVED","commit":"committed","observation":"not_applicable","reservation":"consumed","integrity":"unchecked","reason":null,"result":null,"resultDigest":"sha256:393d39d535b033be4cef65e55011359df0f54652e8f9494f8038eac634298fe3","resultExpiresAt":"2026-12-30T03:49:27.287Z","waiting":null,"chain":[],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":7},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":null,"approvals":0,"rules":[]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":{"slot":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_4\\"}","baseline":{},"change":{"before":null,"after":null},"endpoint":"http://127.0.0.1:21447/v1","request":{"method":"POST","url":"http://127.0.0.1:21447/v1/refunds","headers":{"content-type":"application/x-www-form-urlencoded"},"body":"amount=7&charge=ch_4&metadata%5Breference%5D=01a2bfea-d26b-76f4-be6d-717e82c6bebd"}},"commandHash":"sha256:54e5adc2bdeadc9a9d1d976543450c2d38a21dd62f26e81679549309146a431a","dispatchHash":"sha256:66ec8cdfcd89794c502fa36440446a94eaf45927d61ddedcaa149e9420d36776","review":{"required":0,"approvers":null,"rejection":null},"approvals":[],"attempts":[{"id":"01a2bfea-d26e-7387-9086-4d98b924ad42","claimedAt":"2026-12-29T03:49:27.278Z","leaseExpiresAt":"2026-12-29T03:49:39.278Z","guards":{},"request":"{\\"method\\":\\"POST\\",\\"url\\":\\"http://127.0.0.1:21447/v1/refunds\\",\\"headers\\":{\\"content-type\\":\\"application/x-www-form-urlencoded\\"},\\"body\\":\\"amount=7&charge=ch_4&metadata%5Breference%5D=01a2bfea-d26b-76f4-be6d-717e82c6bebd\\"}","requestDigest":"sha256:49b64725ebd5961a77a3d2cb11f50297d9eafb9c192ecc2e9defeefdd0b65fdd","reply":{"verdict":"committed","value":null,"integrity":"unchecked","evidence":{"from":"request","status":201}},"history":null}],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T03:49:27.278Z","updatedAt":"2026-12-29T03:49:27.349Z","expiresAt":"2026-12-29T03:51:27.278Z","settledAt":"2026-12-29T03:49:27.287Z","restoredAt":null,"nextCheckAt":null,"head":{"sequence":9,"hash":"sha256:da853cafe48e25df9fd6f7953fc35f1f02e28f104bf70c6b2a2186f581c32cbc"}}	\N	01a2bfea-d26c-754c-bd87-fd329742b629
01a2bfea-d1ce-762b-b32c-3e6dcb1408d4	acme	deployer	70bfa6fbd082a65656d374ef6aceec9d	refunds	UNKNOWN	01a2bfea-d05b-7474-a870-6abead7865e9	1798516167659	sha256:5fd80db91fbb5428d407a74222d66c88414cf7b690360510b81b3b4d8d2c39c1	billing	1798516167122	\N	\N	\N	{"id":"01a2bfea-d1ce-762b-b32c-3e6dcb1408d4","version":1,"traceId":"01a2bfea-d1cf-71ee-b740-7a52b392da9f","tenant":"acme","actor":"deployer","actorOwner":"ops","operation":"billing.refund.v1","target":{"charge":"ch_held","connection":"billing"},"connection":"billing","input":{"amount":40},"grantRef":"01a2bfea-d05b-7474-a870-6abead7865e9","idempotencyKey":"70bfa6fbd082a65656d374ef6aceec9d","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:76b015e678b86d522e58866735ecdfc0ad1cc37c862499abeede8532603c5b23","lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked","reason":{"code":"REPLY_LOST","message":"the connection ended before the whole reply: connection closed before message completed; no lookup is declared that could settle it"},"result":null,"resultDigest":null,"resultExpiresAt":null,"waiting":null,"chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":40},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":null,"approvals":0,"rules":[]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":{"slot":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_held\\"}","baseline":{},"change":{"before":null,"after":null},"endpoint":"http://127.0.0.1:21447/v1","request":{"method":"POST","url":"http://127.0.0.1:21447/v1/refunds","headers":{"content-type":"application/x-www-form-urlencoded"},"body":"amount=40&charge=ch_held&metadata%5Breference%5D=01a2bfea-d1ce-762b-b32c-3e6dcb1408d4"}},"commandHash":"sha256:8fa2d43394a8cf9ec5377eaa7a7d8c1dadabab2bd6966eae839fa67c261f3167","dispatchHash":"sha256:b4614cb22f30509ac093b66ac2a42acfb864e7a52b0411734407f5b85e243532","review":{"required":0,"approvers":null,"rejection":null},"approvals":[],"attempts":[{"id":"01a2bfea-d1d1-70c2-9a68-b09bec8bbfa8","claimedAt":"2026-12-29T03:49:27.122Z","leaseExpiresAt":"2026-12-29T03:49:39.122Z","guards":{},"request":"{\\"method\\":\\"POST\\",\\"url\\":\\"http://127.0.0.1:21447/v1/refunds\\",\\"headers\\":{\\"content-type\\":\\"application/x-www-form-urlencoded\\"},\\"body\\":\\"amount=40&charge=ch_held&metadata%5Breference%5D=01a2bfea-d1ce-762b-b32c-3e6dcb1408d4\\"}","requestDigest":"sha256:06693b8a8e05253d89de3eef5e40770bf7cb7924758f1582126abf65dc4b93a0","reply":{"verdict":"unknown","reason":{"code":"REPLY_LOST","message":"the connection ended before the whole reply: connection closed before message completed"},"evidence":null},"history":{"verdict":"unknown","reason":{"code":"REPLY_LOST","message":"the connection ended before the whole reply: connection closed before message completed; no lookup is declared that could settle it"},"evidence":null}}],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T03:49:27.122Z","updatedAt":"2026-12-29T03:49:27.146Z","expiresAt":"2026-12-29T04:49:27.122Z","settledAt":null,"restoredAt":null,"nextCheckAt":"2026-12-29T03:49:27.659Z","head":{"sequence":7,"hash":"sha256:7a54745a738fdaca140e5a9d95ff7c3f777b1fda27360b4a989401fcbba59c8b"}}	\N	01a2bfea-d1cf-71ee-b740-7a52b392da9f
01a2bfea-d2ce-7433-8bf6-b913a0392a16	acme	deployer	5026e7996fcb07b580d1ffa004f99720	refunds	ADMITTED	01a2bfea-d05b-7474-a870-6abead7865e9	1798517067378	sha256:11064659c31bf264eb95132d33756288db21f72f0fccab81133842c8c214fa8c	billing	\N	\N	\N	\N	{"id":"01a2bfea-d2ce-7433-8bf6-b913a0392a16","version":1,"traceId":"01a2bfea-d2d0-753a-af7c-e3d7d745e519","tenant":"acme","actor":"deployer","actorOwner":"ops","operation":"billing.refund.v1","target":{"charge":"ch_6","connection":"billing"},"connection":"billing","input":{"amount":1},"grantRef":"01a2bfea-d05b-7474-a870-6abead7865e9","idempotencyKey":"5026e7996fcb07b580d1ffa004f99720","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:d62d401a36f27951e8f3270a535b04ad387d5c4d9461fb30d21bb22fb49de959","lifecycle":"ADMITTED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked","reason":null,"result":null,"resultDigest":null,"resultExpiresAt":null,"waiting":null,"chain":[{"grant":"01a2bfea-d05b-7474-a870-6abead7865e9","holder":"deployer"}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":1},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":null,"approvals":0,"rules":[]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":{"slot":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_6\\"}","baseline":{},"change":{"before":null,"after":null},"endpoint":"http://127.0.0.1:21447/v1","request":{"method":"POST","url":"http://127.0.0.1:21447/v1/refunds","headers":{"content-type":"application/x-www-form-urlencoded"},"body":"amount=1&charge=ch_6&metadata%5Breference%5D=01a2bfea-d2ce-7433-8bf6-b913a0392a16"}},"commandHash":"sha256:b14b261e0d4d6d5aeefa87803bf93da57f0f1846d1f61d31c0786681dd656fcb","dispatchHash":"sha256:2e3c5e9e945f525767c249188cfab61bc84abc9c82f22d05859a8002f8178ed3","review":{"required":0,"approvers":null,"rejection":null},"approvals":[],"staging":{"ttl":"15m","commitBy":"2026-12-29T04:04:27.378Z","committedAt":null},"attempts":[],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T03:49:27.378Z","updatedAt":"2026-12-29T03:49:27.378Z","expiresAt":"2026-12-29T04:49:27.378Z","settledAt":null,"restoredAt":null,"nextCheckAt":"2026-12-29T04:04:27.378Z","head":{"sequence":5,"hash":"sha256:5e2525a91bdd09ed8801b87340b72ac5788ce059214824013822f668802cfb55"}}	\N	01a2bfea-d2d0-753a-af7c-e3d7d745e519
\.


--
-- Data for Name: policies; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.policies (digest, record) FROM stdin;
sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2	{"sources":[{"name":"policy.cedar","text":"forbid(principal, action, resource) when { context.input.amount == 13 };"}]}
\.


--
-- Data for Name: records; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.records (kind, tenant, name, folder, trace, due_at, ready_at, words, record) FROM stdin;
KeyUse	acme	sha256:376aaa3e997f734344b6132a46f99c9d25a970a875d0fbf13bc4159140e27d4c	\N	\N	\N	\N	\N	{"KeyUse":{"tenant":"acme","key":"sha256:376aaa3e997f734344b6132a46f99c9d25a970a875d0fbf13bc4159140e27d4c","made":["01a2bfea-d2db-750e-a040-793c68650fce","sha256:e2a668c40a02f1559c75ff23138f86219f9076466df03b28a929fa7dc94ac511"],"expiresAt":null}}
Task	acme	01a2bfea-d2db-750e-a040-793c68650fce	q	\N	1799120967413	\N	PdeployerPdeployerPdeployerWdeployerScanceled	{"Task":{"id":"01a2bfea-d2db-750e-a040-793c68650fce","tenant":"acme","queue":"q","createdBy":"deployer","idempotencyKey":"kept","workers":["deployer"],"grants":["01a2bfea-d05b-7474-a870-6abead7865e9","01a2bfea-d2db-750e-a040-793d7f575983"],"lenders":["deployer"],"retry":{"maxAttempts":5,"backoff":"1s","maxBackoff":"5m","on":["LEASE_EXPIRED","WORKER_FAILED","WORKER_STOPPED"],"deadline":"24h","takeover":true,"reuseArtifacts":true},"contract":{"price":{},"failurePrice":{},"privacy":"open","retention":"168h"},"status":"canceled","lease":{"worker":"deployer","issuedAt":"2026-12-29T03:49:27.395Z","epoch":1,"expiresAt":"2026-12-29T03:49:57.395Z"},"readyAt":"2026-12-29T03:49:27.389Z","checkpoints":0,"checkpoint":null,"lastFailure":null,"reason":{"code":"TASK_CANCELED","message":"ops canceled it"},"charged":{},"input":null,"result":null,"message":null,"createdAt":"2026-12-29T03:49:27.389Z","deadline":"2026-12-30T03:49:27.389Z","settledAt":"2026-12-29T03:49:27.413Z","eraseAt":"2027-01-05T03:49:27.413Z","head":{"sequence":3,"hash":"sha256:cc3a4258f40e6646abcb827c794d50e54dcd7a1b2c9ae91ef2b13350741348bc"}}}
Post	acme	01a2bfea-d2fb-76c7-90fd-dde7b4833246/frames/00000000000000000001	01a2bfea-d2fb-76c7-90fd-dde7b4833246/frames	\N	1798516227425	\N	\N	{"Post":{"tenant":"acme","board":"01a2bfea-d2fb-76c7-90fd-dde7b4833246/frames","sequence":1,"body":{"sequence":1,"at":"2026-12-29T03:49:27.425Z","from":null,"frame":{"type":"ENDED"},"outcome":{"status":"canceled","result":null}},"expiresAt":"2026-12-29T03:50:27.425Z"}}
Session	acme	01a2bfea-d2fb-76c7-90fd-dde7b4833246	\N	\N	\N	\N	PdeployerPhelperPdeployerScanceled	{"Session":{"id":"01a2bfea-d2fb-76c7-90fd-dde7b4833246","tenant":"acme","convener":"deployer","participants":{"deployer":1,"helper":1},"protocol":"onceward.session.v1","grants":["01a2bfea-d05b-7474-a870-6abead7865e9","01a2bfea-d2fb-76c7-90fd-dde834bc8d2b"],"contract":{"partialSettlement":false,"replayFor":"1m"},"budget":{"frames":100000,"bytes":67108864,"limits":{}},"status":"canceled","sequence":1,"bytes":0,"round":{"epoch":1,"barriers":{},"votes":{},"committed":null,"operation":null},"aborted":[],"locks":{},"token":0,"finals":{},"deltas":{},"result":null,"createdAt":"2026-12-29T03:49:27.420Z","expiresAt":"2026-12-29T04:49:27.420Z","endedAt":"2026-12-29T03:49:27.425Z","head":{"sequence":2,"hash":"sha256:0ed30c8bb655e05db5d6dbf5e41b3e7df3024eacea677cd6a036a6aa110ef9a4"}}}
Mandate	acme	01a2bfea-d306-7264-a03f-33aa58d0aeb5	\N	\N	\N	\N	PhelperPreviewerPopsSkilled	{"Mandate":{"id":"01a2bfea-d306-7264-a03f-33aa58d0aeb5","tenant":"acme","issuer":"ops","terms":{"agent":"helper","events":["com.example.order.*"],"permitted":{"operations":[],"target":{},"allow":{},"compensates":"own"},"prohibited":[],"rate":{"count":100,"per":"1h"},"notifications":{"count":100,"per":"1h"},"quiet":{"timeZone":"UTC","periods":[]},"budget":{"money":{"cents":50},"compute":{"tokens":1000}},"data":{"fields":["/data/order"],"retention":"1h"},"renewal":{"every":"1h","by":[]},"lifetime":"24h","escalation":{"to":"reviewer","on":[]},"approvals":[],"delegable":false},"grants":["01a2bfea-d306-7264-a03f-33ab430feccf"],"status":"killed","reason":{"code":"MANDATE_KILLED","message":"ops killed mandate 01a2bfea-d306-7264-a03f-33aa58d0aeb5: over"},"lease":{"epoch":1,"expiresAt":"2026-12-29T04:49:27.430Z"},"claims":[],"notices":[],"computeUsed":{},"delivered":0,"ledgerCursor":null,"createdAt":"2026-12-29T03:49:27.430Z","endsAt":"2026-12-30T03:49:27.430Z","head":{"sequence":2,"hash":"sha256:47be5811bb81344158a227d1cd649b898f6bd045edd25d341962be1f47bf221e"}}}
Workspace	acme	desk	\N	\N	\N	\N	MhelperMopsMops	{"Workspace":{"id":"desk","tenant":"acme","subject":"01a2bfea-d310-70e1-b759-b0b4ab77401a","owner":"ops","createdBy":"ops","members":["helper"],"installed":{},"createdAt":"2026-12-29T03:49:27.440Z","head":{"sequence":1,"hash":"sha256:f7429e8b8026752ecae5ce8eb640d2682830976b1c95d43da91675e6877acf5d"}}}
\.


--
-- Data for Name: results; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.results (operation_id, expires_at, record) FROM stdin;
01a2bfea-d096-719a-8f75-b8e269386776	1798602566832	{"refund":"re_1"}
01a2bfea-d0f0-73a8-afcd-867905c4b166	1798602566947	{"refund":"re_2"}
01a2bfea-d185-742d-a8c5-252d1cafb4a8	1798602567056	{"status":400,"body":{}}
01a2bfea-d26b-76f4-be6d-717e82c6bebd	1798602567287	{"refund":"re_5"}
\.


--
-- Data for Name: signing_keys; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.signing_keys (public_key) FROM stdin;
RvqcHUtZdU6O6hiOpTq8PaMZyEY19negAWLSq3xBAlM
\.


--
-- Data for Name: slots; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.slots (identity, held_at, record) FROM stdin;
sha256:480a8010d89e2de1c87c685332f0807385ffc4b6b5123e23bd7e85cea6643270	\N	{"identity":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_1\\"}","address":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_1\\"}","holds":[],"freedAt":"2026-12-29T03:49:26.832Z"}
sha256:081dce18350c31ee88fd685fd04f591f79a7bb664aafad1ee3cb12edb45f2fac	\N	{"identity":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_2\\"}","address":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_2\\"}","holds":[],"freedAt":"2026-12-29T03:49:26.947Z"}
sha256:c1fadfb83335daacad1e34164b2733529239094834418bca0e936bdfc8502f40	\N	{"identity":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_3\\"}","address":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_3\\"}","holds":[],"freedAt":"2026-12-29T03:49:27.056Z"}
sha256:6b1ed59274b0e77c874a25d0956d3942f4ceaecba9df0492a7f027c73137cc7c	sha256:6b1ed59274b0e77c874a25d0956d3942f4ceaecba9df0492a7f027c73137cc7c	{"identity":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_held\\"}","address":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_held\\"}","holds":[{"tenant":"acme","operation":"01a2bfea-d1ce-762b-b32c-3e6dcb1408d4","unknown":true,"overtaken":false}],"freedAt":"1970-01-01T00:00:00.000Z"}
sha256:615ced433ad489d1d5a98761eb62788e497b4a36a1f5057842b3261f094ab8c4	\N	{"identity":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_released\\"}","address":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_released\\"}","holds":[],"freedAt":"2026-12-29T03:49:27.269Z"}
sha256:20f8d4e32421da4f94a720975444f18f4b41f9fb5cece9a2b97fc735f6fada7c	\N	{"identity":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_4\\"}","address":"http://127.0.0.1:21447/v1 {\\"charge\\":\\"ch_4\\"}","holds":[],"freedAt":"2026-12-29T03:49:27.287Z"}
\.


--
-- Data for Name: tiles; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.tiles (tenant, level, number, hashes) FROM stdin;
acme	0	0	E9j4i6udh+T3muRWuikRAATaTnM+aWy0WeTE8pps7ZOQZP9pRF3o3wiI3SBHMPrZkJQWftRE54Xh2WXgXXi/P4B+Jp42qi5EvwZqvq1UBeoiBaSYnkVrvRjWaUikW17bKY79ap44U8GHTz5SVQ9hv6GG00t+2pnHtO2GZ8LZ2nEOPsdFqHK3EciNQBj1786E6LrfEfVc2BqIwfuB5lrnxO3FnSdMO8VzaAnMvfsPWY+qgrNOOWOdZsc2JDVBCPXR67NvoWZ8dBHDgYWle2pQhaldZnos/jQhGTKXTQ00rHpJlbh6rU2m6V1Z/NeNVbWc5FtVokFjYI3FtQ5BdX54o7wjQwxM4alOUz4ZZ1+tsxbuyUesQfl2wOJ2lq3YUNWudb3jl7OR+n17g4sMYb04ys8fFrvDaa3k93C7AOstqVUNZxP8B7Co3dWHTX/sPEJDXmIzo1xSavw95rdurHTacvaOPjSCtZmDxpamwmfsiJ7y8D+0m9izRaSG5736pcu9fvA2aEL8ElselMs0b7FqZxo7B4ZPtNk29+P3aI+ICR2l3mP2Wc3qU7pw3G8Dju6HoMpidVW2+Ucc9MWNMkjzyGNG9QUKjG04PFewvN/3P3a+O0iCdXWton1Nom54BDnsdGuc8NQDgM6ZawLuQoJfWos/W9DyTH/NhxWh+r/SCWmYeLb8eEkfBDMyi5dT1rUue0+JBxOljxBy1FiJkBOgXMnqgLYsXnFTN+InlspxA9vv/rf8diavZ35SdI7tKIiaFrN4zmNgJbatzTSyZkl4vdAqmlETvQOJVsq7nsVDATdgcDAuc17GAgSd+/iOFguRoTjOYZvSATCBt4BTwsD9Rj9BJm4dQSebwynjcxmGSu7xm5vWZ80U7tuQinhPJHpJK+9kuIGRqDX8qt72ZDC4SHMzOBakgYggYkpWe7rpjkrtF6aeDdWjapFHTuEbqVyAZxyt/qu1fJ0AMiQLhh+xST8QfTYy6nZ5iROa4rUk7+L9IO8f8RyQuGgl9IebaIsL+to9mxEUmQ1KDKzBkVoYxb6FPg4WeKRN1LO/D6GfstYuJm0FQ1RM92gta9yAcyhsvzm9zeeuTIWHHq6TI98ENfdM8FMkhdSTFJEHaRH8IWGKEuQi+uaKrx25e5PjzA85J6CsnaD+xwdDun9eUbkfNt7RzxQCNsNhqbqpUZFgEl54O6QD8fUVMtr/ad3Yz5/xSmYjDwAJfku15YGa+OFZ7+5cs20AYKjAwkbqiNOhmLVm3yV/huEldVOz85HI+CwAAqWny4pAGe0rYfj6LOV/QiE2c0Xe2YFaitBQ2l16LpkbrwKAG4uDxFGNTda5+srp9/Dg/8sva+269aAbxex346OZwtoDX1vHqJfnmjujwDlbuoxET4J0T2oAJ7B069AGXEXGrhSw/DQxR2VPI+ydGx1lDqxtq04uGagpH43auFwL9+v5x9AWiVGIpqFqqWJrjjBVxPXu8MfQZ3rFSkiV4pxInKOC8UIGBpwTn66iiE96kyWHQ8Bf6gNvDiFkCurKB1G8IsaWl4KOGpdA3KOcX1hNuXrz3pndRwwEiF1GIc0eGYhcMMtmbF6Bz5R01GNFNBAzy2CVdg5oar0kdf0s7pwiZT7H1VJbrR3UrqUUcOHjDFOD1rpyb8EDZfxwqp459xBpntp8jzIWdrWbmB/DhQJ/iQGONgVlamSraTljZrJJCPilxgUv7RRGfpIglQXbVEePZjv8qXYUm+V6bfKKk1kwhXr3WLrSkOXN6GkmtUkd2vNIC3pEXUhkmbUG904rqIBO9SnZpXufvddkyKeYU7hDEa2ZOjQCK5ehXwwXSVMibmTqPaSlgK32P2zh++nWXrJC4j5bjaoCNMG6U1SGxJBOkQj4gXeJfmTPRVnV0yGoDp+jtxYY6Cvxh83fYSlfwi1UAD9/dHqxsWy6p/UtI9a0SCXL3ERZ5rmLyyfPhslXlS4bdFBHZ0ZHEda663oPNAB8xwCMH6z/ETMTIOnnKlx7EZKTnOKLf9fsA/5wPMSNZtC/1vPwX9O9VKTtiQzCCvXiLl2vX36wrjDhR9wFYDzLkbi6TuOjqQR1vRtrgOhxXO02HAz2rNKsJPmGvvTTA9XaVVsD01W/7/FP1XlWlRmQCLZe1G6J4poZMhHMymRdAALLfIAupPrb5FkkAawTNZ27gs3s8zbQWJ8DNWdlFIUhOYSQzIsA1hcOWCR/OcOjZ1S47Uk43RxMYCucpmhIG+HT4f8RhuuXtiZzHdhy5Fjs/Sdrh/ddJ2eQCiEkG9bnsJ6SetcFjZZl+mcMKDJJx1OvyX0loazDBHik7ktejt/0ljRrt88nDyRdJzEF5oyk2rWm7WtJ1t4XeSRke9SrFNOZx5GcnK/nDsUf0/0QWkg2w2vjBPhZBxM+sp887k7LkCp7JlL9/gnvq3cjzZTOnRQKnJlPacFVjUxorr4KE4iug8Sz40sncagdf/mG2QjG7TETsdcJi+TFkYJp5/3udJ7sAvrvJ3qOA9ig97j/ifPJM+9n2qP1tlOLZs4z4Kh82x33WpWc94ylTOVF1CNygM2sEp5RKxSQE/xiiIqw/juvGCaHin5WZDTDf3c2EOCxdZTf1JTTj+q5Y3Ohr3faPdO3UEBgKt/ZYyNPeDSMoV/fKzDzMgnPL7kw70+g+DpH1Ino/YiLk9p9Ylvc0RVqnl4xxz21adiVCbZ+dOOR6Guh/1Y/p7/VQjdiGgkWFDgnNp5AECfAK+fEHPw1TDOP7IMJbm2Oy/Cw62p8jPaev07yMFtxcvAb19/yBwrIkSNEQMXzpVGcuxgE4xHOm7Gm/j5nfzh8R2Lds4tnMy51ldOeqfsgNsEG8W8aDiS8wvkdoLmbbYXOwP3aIPurilo5LG1Hp/D6yrSMM2D5D1GUAzfnGNJJK4PCr+iwfCCtSd8YKJF9IYITL78EqTDo41bY6/oyijoLSgATmovyEERPuY5n+g3LytoTT0skHK8JJr0e+XF3+7+DChyt2rjBLfZWgNk/4FFzVwwZZV10gopPZ86RFfC0r06L/5gV0UTfm7WiS5o/apWSKua76+JpqIQR0ePnYg8s2Tv7E48kgl+HQvCtE6qT3y+PGLXk8+ILRHytz7YSCL+nqUEBkaRr1XnaHZxgGsJAv94vzcpivjM63SgmpD/mKkgMs9G4Z0HEZdAWeMqrQHnXJ68j70dNPOl6Y0k1vwbeXxULmEgV3G54Wr0kpwb2nfs4gYKM5KVIgmtazlJyzgmw1mhBZAN6NHgQOnOyDfJ4vQO2YNofeNwefwqTzpNKClm959pU3YGU3nUIl/hi2XKkiIqcxpj30giRoetOVc5GzRRY9Iz2GsvtsecYZdZOddaqORXH9ZCEBgGhEzvSHWInummQPivzwKAhRhroEbbSMgorJhlZoC97zWMAWafCt8WJNmJiooO4MTbFzb5FMi3PwW8CujkFaY1so5UgnkqSpC+YS4Zf8PAU9nb01Xx38LbAI6WugeGMsTr1EGE2hvGEdh3WeC8kIaXXsaCO53auI2xPldFzos1GV90fOo/KfK7P8tdvLxfNJABzuGjur6Ys4ixuRpbyznpuYecQNwgxgxo0qqVF3S2WBhuInJsOX1Wm3+nRdYlDvAdFO1Elp7NLjyCh4pwmQ+JQi19S9kLgMdClPrLY8vvt6Q==
\.


--
-- Name: charges charges_pkey; Type: CONSTRAINT; Schema: public; Owner: onceward
--

ALTER TABLE ONLY public.charges
    ADD CONSTRAINT charges_pkey PRIMARY KEY (grant_id, charged_at, operation_id);


--
-- Name: configuration configuration_pkey; Type: CONSTRAINT; Schema: public; Owner: onceward
--

ALTER TABLE ONLY public.configuration
    ADD CONSTRAINT configuration_pkey PRIMARY KEY (only_row);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: public; Owner: onceward
--

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (subject, sequence);


--
-- Name: grants grants_pkey; Type: CONSTRAINT; Schema: public; Owner: onceward
--

ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (id);


--
-- Name: logs logs_pkey; Type: CONSTRAINT; Schema: public; Owner: onceward
--

ALTER TABLE ONLY public.logs
    ADD CONSTRAINT logs_pkey PRIMARY KEY (tenant);


--
-- Name: migrations migrations_pkey; Type: CONSTRAINT; Schema: public; Owner: onceward
--

ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);


--
-- Name: operations operations_pkey; Type: CONSTRAINT; Schema: public; Owner: onceward
--

ALTER TABLE ONLY public.operations
    ADD CONSTRAINT operations_pkey PRIMARY KEY (id);


--
-- Name: policies policies_pkey; Type: CONSTRAINT; Schema: public; Owner: onceward
--

ALTER TABLE ONLY public.policies
    ADD CONSTRAINT policies_pkey PRIMARY KEY (digest);


--
-- Name: records records_pkey; Type: CONSTRAINT; Schema: public; Owner: onceward
--

ALTER TABLE ONLY public.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (kind, tenant, name);


--
-- Name: results results_pkey; Type: CONSTRAINT; Schema: public; Owner: onceward
--

ALTER TABLE ONLY public.results
    ADD CONSTRAINT results_pkey PRIMARY KEY (operation_id);


--
-- Name: signing_keys signing_keys_pkey; Type: CONSTRAINT; Schema: public; Owner: onceward
--

ALTER TABLE ONLY public.signing_keys
    ADD CONSTRAINT signing_keys_pkey PRIMARY KEY (public_key);


--
-- Name: slots slots_pkey; Type: CONSTRAINT; Schema: public; Owner: onceward
--

ALTER TABLE ONLY public.slots
    ADD CONSTRAINT slots_pkey PRIMARY KEY (identity);


--
-- Name: tiles tiles_pkey; Type: CONSTRAINT; Schema: public; Owner: onceward
--

ALTER TABLE ONLY public.tiles
    ADD CONSTRAINT tiles_pkey PRIMARY KEY (tenant, level, number);


--
-- Name: events_logged; Type: INDEX; Schema: public; Owner: onceward
--

CREATE UNIQUE INDEX events_logged ON public.events USING btree (tenant, log_index) WHERE (log_index IS NOT NULL);


--
-- Name: events_unlogged; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX events_unlogged ON public.events USING btree (tenant, subject, sequence) WHERE (log_index IS NULL);


--
-- Name: grants_by_holder; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX grants_by_holder ON public.grants USING btree (tenant, holder, id);


--
-- Name: grants_by_issuer; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX grants_by_issuer ON public.grants USING btree (tenant, issuer, id);


--
-- Name: grants_by_tenant; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX grants_by_tenant ON public.grants USING btree (tenant, id);


--
-- Name: grants_live; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX grants_live ON public.grants USING btree (tenant, holder, ends_at);


--
-- Name: grants_standing; Type: INDEX; Schema: public; Owner: onceward
--

CREATE UNIQUE INDEX grants_standing ON public.grants USING btree (standing, tenant, holder) WHERE (standing IS NOT NULL);


--
-- Name: operations_by_actor; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX operations_by_actor ON public.operations USING btree (tenant, actor, id);


--
-- Name: operations_by_call; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX operations_by_call ON public.operations USING btree (call_digest, tenant, actor, id);


--
-- Name: operations_by_enrollment; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX operations_by_enrollment ON public.operations USING btree (tenant, enrollment, id);


--
-- Name: operations_by_key; Type: INDEX; Schema: public; Owner: onceward
--

CREATE UNIQUE INDEX operations_by_key ON public.operations USING btree (tenant, idempotency_key, actor);


--
-- Name: operations_by_lifecycle; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX operations_by_lifecycle ON public.operations USING btree (lifecycle, tenant, id);


--
-- Name: operations_by_tenant; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX operations_by_tenant ON public.operations USING btree (tenant, id);


--
-- Name: operations_by_trace; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX operations_by_trace ON public.operations USING btree (trace, tenant, id);


--
-- Name: operations_compensating; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX operations_compensating ON public.operations USING btree (compensates) WHERE (compensates IS NOT NULL);


--
-- Name: operations_due; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX operations_due ON public.operations USING btree (next_check_at) WHERE (next_check_at IS NOT NULL);


--
-- Name: operations_fencing; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX operations_fencing ON public.operations USING btree (fences, id) WHERE (fences IS NOT NULL);


--
-- Name: operations_unacknowledged; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX operations_unacknowledged ON public.operations USING btree (unacknowledged, id) WHERE (unacknowledged IS NOT NULL);


--
-- Name: operations_unsettled; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX operations_unsettled ON public.operations USING btree (unsettled_under, id) WHERE (unsettled_under IS NOT NULL);


--
-- Name: operations_waiting; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX operations_waiting ON public.operations USING btree (waits_for) WHERE (waits_for IS NOT NULL);


--
-- Name: operations_written; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX operations_written ON public.operations USING btree (tenant, actor, connection, wrote_at, id) WHERE (wrote_at IS NOT NULL);


--
-- Name: records_by_folder; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX records_by_folder ON public.records USING btree (kind, tenant, folder, name) WHERE (folder IS NOT NULL);


--
-- Name: records_by_trace; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX records_by_trace ON public.records USING btree (trace, kind, tenant, name) WHERE (trace IS NOT NULL);


--
-- Name: records_due; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX records_due ON public.records USING btree (due_at) WHERE (due_at IS NOT NULL);


--
-- Name: records_ready; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX records_ready ON public.records USING btree (kind, tenant, folder, ready_at) WHERE (ready_at IS NOT NULL);


--
-- Name: results_by_expiry; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX results_by_expiry ON public.results USING btree (expires_at);


--
-- Name: slots_held; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX slots_held ON public.slots USING btree (held_at) WHERE (held_at IS NOT NULL);


--
-- PostgreSQL database dump complete
--

\unrestrict OqU45m73BDUastmizGaWolCDQJ28gUKaVwJzifrUGhQfb79Shr1SNABtChwGze4