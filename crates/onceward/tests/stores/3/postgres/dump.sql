--
-- PostgreSQL database dump
--

\restrict e2uGKvWhadKEJpAWxNMn45JJMgdNqf5tO8R4s3azJEn8XNzuByhEOhYbaE2osCa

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
    trace public.key_text,
    retained_since bigint
)
WITH (toast_tuple_target='8160');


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
01a2c270-b1b6-7426-a84a-8d6169c29968	1798558495283	01a2c270-b226-74f5-9707-68b4f4a7d58a	{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","operation":"01a2c270-b226-74f5-9707-68b4f4a7d58a","at":"2026-12-29T15:34:55.283Z","spend":{"cents":10}}
01a2c270-b1b6-7426-a84a-8d6169c29968	1798558495464	01a2c270-b294-72ce-91c1-54d0c65f0554	{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","operation":"01a2c270-b294-72ce-91c1-54d0c65f0554","at":"2026-12-29T15:34:55.464Z","spend":{"cents":500}}
01a2c270-b1b6-7426-a84a-8d6169c29968	1798558495759	01a2c270-b408-7118-909a-f475e3d9efd0	{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","operation":"01a2c270-b408-7118-909a-f475e3d9efd0","at":"2026-12-29T15:34:55.759Z","spend":{"cents":40}}
01a2c270-b1b6-7426-a84a-8d6169c29968	1798558495793	01a2c270-b428-75cf-8120-f7ead37189a2	{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","operation":"01a2c270-b428-75cf-8120-f7ead37189a2","at":"2026-12-29T15:34:55.793Z","spend":{"cents":50}}
\.


--
-- Data for Name: configuration; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.configuration (only_row, digest, freezes) FROM stdin;
1	sha256:9ada3f714ce37fc7fa5e3a6b7ccbd18f5f73788e8c6b3d926bdb8fabadecbf6f	[{"id":"01a2c270-b5a4-75b7-9249-909d4046ae44","tenant":"acme","scope":{"agent":"helper"},"by":"ops","at":"2026-12-29T15:34:56.165Z","reason":"looping","head":{"sequence":1,"hash":"sha256:d09425b87de419cc70df362129e5e15696ceb11bd703a82c3a201292051ab502"}}]
\.


--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.events (subject, sequence, tenant, log_index, record) FROM stdin;
01a2c270-b50c-77db-a894-c286ef8ce828	2	acme	62	{"tenant":"acme","subject":"01a2c270-b50c-77db-a894-c286ef8ce828","sequence":2,"at":"2026-12-29T15:34:56.024Z","kind":"revoked","by":"ops","data":{},"previous":"sha256:6ef8324fd8436cdcccfac5b4f8ef0227b151fdbd2ce0c7161cb0160e638b4849","hash":"sha256:12ac73de61fdaa34f475f21eb41e27bfbb4f1f950d15dbf2e7be16a06fefe827"}
01a2c270-b578-7334-9afe-2f3dbf05b355	2	acme	79	{"tenant":"acme","subject":"01a2c270-b578-7334-9afe-2f3dbf05b355","sequence":2,"at":"2026-12-29T15:34:56.129Z","kind":"ended","by":"ops","data":{"status":"canceled","result":null},"previous":"sha256:cac059bb579480351312a0ea879a5eb04d22abe7278560503b4f40f0d47c8b0e","hash":"sha256:2b0ef614423d26e2b66bbce253ca6162c226d28c9cc94cbe1e989f836828c828"}
01a2c270-b1b6-7426-a84a-8d6169c29968	1	acme	0	{"tenant":"acme","subject":"01a2c270-b1b6-7426-a84a-8d6169c29968","sequence":1,"at":"2026-12-29T15:34:55.157Z","kind":"declared","by":null,"data":{"holder":"deployer","ancestors":[],"terms":{"operations":["billing.refund.v1"],"target":{"charge":"*","connection":"billing"},"allow":{},"compensates":"own","delegable":true,"limits":{"spend":{"cents":1000}}},"expiresAt":null},"previous":null,"hash":"sha256:84b0d07e76d81ccdf1bc95d2d41f86658ac94ee6830e96ce5f5c05e59f9f6de5"}
01a2c270-b1b7-7357-9364-c85a9151ec50	1	acme	1	{"tenant":"acme","subject":"01a2c270-b1b7-7357-9364-c85a9151ec50","sequence":1,"at":"2026-12-29T15:34:55.157Z","kind":"declared","by":null,"data":{"holder":"helper","ancestors":[],"terms":{"operations":["billing.refund.v1"],"target":{"charge":"*","connection":"billing"},"allow":{},"compensates":"own","delegable":false,"limits":{}},"expiresAt":null},"previous":null,"hash":"sha256:8c1787c9c989b29a318060cae3186d7f62d2104f901551dfcde5d98c51af892b"}
01a2c270-b226-74f5-9707-68b4f4a7d58a	1	acme	2	{"tenant":"acme","subject":"01a2c270-b226-74f5-9707-68b4f4a7d58a","sequence":1,"at":"2026-12-29T15:34:55.283Z","kind":"proposed","by":"deployer","data":{"operation":"billing.refund.v1","target":{"charge":"ch_1","connection":"billing"},"requestDigest":"sha256:fa4bf6f4b3cbd46a83091b7bfdfe845b03a4d138080a8733127dc0e72539c48f","chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:ebcc3aa0b18a50a66d0dc50be5425ca32eb1bc48306e20b9c597f09272a1d5d3"}
01a2c270-b226-74f5-9707-68b4f4a7d58a	2	acme	3	{"tenant":"acme","subject":"01a2c270-b226-74f5-9707-68b4f4a7d58a","sequence":2,"at":"2026-12-29T15:34:55.283Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":false,"approvals":0,"rules":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:ebcc3aa0b18a50a66d0dc50be5425ca32eb1bc48306e20b9c597f09272a1d5d3","hash":"sha256:ac9b9abb73aaa42c3d912f27844d5d716b2d69527c2a54054dd08871d0999ff7"}
01a2c270-b226-74f5-9707-68b4f4a7d58a	3	acme	4	{"tenant":"acme","subject":"01a2c270-b226-74f5-9707-68b4f4a7d58a","sequence":3,"at":"2026-12-29T15:34:55.283Z","kind":"planned","by":null,"data":{"version":1,"commandHash":"sha256:1256ca79f72486daa6282d62de86cc53367d306d0741b05963278f7e7155b5bf","dispatchHash":"sha256:07f6b4382f36ee15b183d61a64dd3e01c5ed106712ac7014fc6c3d0ba0734c0b","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:ac9b9abb73aaa42c3d912f27844d5d716b2d69527c2a54054dd08871d0999ff7","hash":"sha256:0a760274bc144bb3d8adb2d4c53f4049b12fcaec65615e06710d520868014940"}
01a2c270-b226-74f5-9707-68b4f4a7d58a	4	acme	5	{"tenant":"acme","subject":"01a2c270-b226-74f5-9707-68b4f4a7d58a","sequence":4,"at":"2026-12-29T15:34:55.283Z","kind":"claimed","by":null,"data":{"attempt":"01a2c270-b22f-7048-933f-d3034beedb31","requestDigest":"sha256:b5042ebf63a564d7715f763375e6d1ac7450aa70236928f42c4f4b2de29666fb","binding":{"version":1,"commandHash":"sha256:1256ca79f72486daa6282d62de86cc53367d306d0741b05963278f7e7155b5bf","dispatchHash":"sha256:07f6b4382f36ee15b183d61a64dd3e01c5ed106712ac7014fc6c3d0ba0734c0b"},"configuration":"sha256:9ada3f714ce37fc7fa5e3a6b7ccbd18f5f73788e8c6b3d926bdb8fabadecbf6f","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:0a760274bc144bb3d8adb2d4c53f4049b12fcaec65615e06710d520868014940","hash":"sha256:e569184ffab32fbaed5ff6493176bff4bb3136b1eb3a398049d68832ac21076d"}
01a2c270-b52a-751b-879c-eaa81d38e90c	2	acme	64	{"tenant":"acme","subject":"01a2c270-b52a-751b-879c-eaa81d38e90c","sequence":2,"at":"2026-12-29T15:34:56.048Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":false,"approvals":0,"rules":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:90cc9d4a6430051141f6c0439c2d88958d74cb5b06ab65041d42ec2d8f65abea","hash":"sha256:bd1ddf141f799bc581a7ba1145b7c38b8a5b76e0fff914f93475f03b77e6ae3c"}
01a2c270-b52a-751b-879c-eaa81d38e90c	3	acme	65	{"tenant":"acme","subject":"01a2c270-b52a-751b-879c-eaa81d38e90c","sequence":3,"at":"2026-12-29T15:34:56.048Z","kind":"staged","by":null,"data":{"ttl":"15m","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:bd1ddf141f799bc581a7ba1145b7c38b8a5b76e0fff914f93475f03b77e6ae3c","hash":"sha256:8c8232b3c3b11edfdf37f867ee9ed21a20cb7052d2773ae31e6da2a7a1fa8238"}
01a2c270-b52a-751b-879c-eaa81d38e90c	4	acme	66	{"tenant":"acme","subject":"01a2c270-b52a-751b-879c-eaa81d38e90c","sequence":4,"at":"2026-12-29T15:34:56.048Z","kind":"planned","by":null,"data":{"version":1,"commandHash":"sha256:f16cdff0f884f2c2b961daf1a23b07c5e83347d48d57d587b5784aa152df0b57","dispatchHash":"sha256:863cdb31e8c5c388cd03db90a86fd85f64756af037476b8b025add387ff04b04","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:8c8232b3c3b11edfdf37f867ee9ed21a20cb7052d2773ae31e6da2a7a1fa8238","hash":"sha256:bafc35496c43487a0b696bcd4de008c8457e6ea388fc62a8bee1b70d7e066e51"}
01a2c270-b226-74f5-9707-68b4f4a7d58a	5	acme	6	{"tenant":"acme","subject":"01a2c270-b226-74f5-9707-68b4f4a7d58a","sequence":5,"at":"2026-12-29T15:34:55.305Z","kind":"reply_judged","by":null,"data":{"attempt":"01a2c270-b22f-7048-933f-d3034beedb31","finding":"sha256:c7203b988d7f989d8fd0915fb1d608ee0005ee7eb76b8ec8adec24629d1dfa42","result":"sha256:988b9b1f1b8e6e6e78db819b12558279068fa58e1e6311e786c42c18203b4848","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:e569184ffab32fbaed5ff6493176bff4bb3136b1eb3a398049d68832ac21076d","hash":"sha256:a226bba8b0ff954cde8f9256318b37e1dfa569fdbeccbcc3bd70e1522ecd51bd"}
01a2c270-b226-74f5-9707-68b4f4a7d58a	6	acme	7	{"tenant":"acme","subject":"01a2c270-b226-74f5-9707-68b4f4a7d58a","sequence":6,"at":"2026-12-29T15:34:55.305Z","kind":"committed","by":null,"data":{"state":{"lifecycle":"RESOLVED","commit":"committed","observation":"not_applicable","reservation":"consumed","integrity":"unchecked"}},"previous":"sha256:a226bba8b0ff954cde8f9256318b37e1dfa569fdbeccbcc3bd70e1522ecd51bd","hash":"sha256:947091aa895d05ac8c629901354982896b4591f843aedffc73a04fe7059c1f68"}
01a2c270-b294-72ce-91c1-54d0c65f0554	1	acme	8	{"tenant":"acme","subject":"01a2c270-b294-72ce-91c1-54d0c65f0554","sequence":1,"at":"2026-12-29T15:34:55.390Z","kind":"proposed","by":"deployer","data":{"operation":"billing.refund.v1","target":{"charge":"ch_2","connection":"billing"},"requestDigest":"sha256:d3c733ff324aa47d5f6324b6bf3e0217d168cbb147c6c3999f002176581c49ce","chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:10281926f708168ba75438968d70bf6ebfd32e37d0a22a8492df0f9d1ea1e147"}
01a2c270-b294-72ce-91c1-54d0c65f0554	2	acme	9	{"tenant":"acme","subject":"01a2c270-b294-72ce-91c1-54d0c65f0554","sequence":2,"at":"2026-12-29T15:34:55.390Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":false,"approvals":0,"rules":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:10281926f708168ba75438968d70bf6ebfd32e37d0a22a8492df0f9d1ea1e147","hash":"sha256:25803a5bcba6f05e2796eee5d1e2e1e569e582c496a05059c8283e0fce467554"}
01a2c270-b294-72ce-91c1-54d0c65f0554	3	acme	10	{"tenant":"acme","subject":"01a2c270-b294-72ce-91c1-54d0c65f0554","sequence":3,"at":"2026-12-29T15:34:55.390Z","kind":"planned","by":null,"data":{"version":1,"commandHash":"sha256:501be896c0f373dba07b64e567770b047bd8174475b441bd78df65c83932981b","dispatchHash":"sha256:2cf8e75e83f46946ce0730f98bea119e96e3f8b2e643d7e3b9203cf486e21b50","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:25803a5bcba6f05e2796eee5d1e2e1e569e582c496a05059c8283e0fce467554","hash":"sha256:6714d7321d639e1070c07b755fbb96bab3359e1d83da20f647705aca924386cb"}
01a2c270-b294-72ce-91c1-54d0c65f0554	4	acme	11	{"tenant":"acme","subject":"01a2c270-b294-72ce-91c1-54d0c65f0554","sequence":4,"at":"2026-12-29T15:34:55.390Z","kind":"review_requested","by":null,"data":{"version":1,"required":1,"approvers":null,"counted":[],"state":{"lifecycle":"AWAITING_APPROVAL","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:6714d7321d639e1070c07b755fbb96bab3359e1d83da20f647705aca924386cb","hash":"sha256:4be595fb47b3679240ca5f25ada87c3f86fc1a129626347cf3d4c52ebaffa8b8"}
01a2c270-b1b6-7426-a84a-8d6169c29968	2	acme	12	{"tenant":"acme","subject":"01a2c270-b1b6-7426-a84a-8d6169c29968","sequence":2,"at":"2026-12-29T15:34:55.429Z","kind":"standing_approval_issued","by":"reviewer","data":{"id":"01a2c270-b29e-7f56-a50b-8e1082f8d213","terms":"sha256:1b46e8d6a0f8981a4530766abbf3e8c97a088d8fcd724e22688946cacc5f4b0c","times":1,"expiresAt":"2026-12-29T16:34:55.429Z"},"previous":"sha256:84b0d07e76d81ccdf1bc95d2d41f86658ac94ee6830e96ce5f5c05e59f9f6de5","hash":"sha256:b120e0dc648d94c1ec520ec2102844be3d65caa9ca49f830052ad30d9cade909"}
01a2c270-b294-72ce-91c1-54d0c65f0554	5	acme	13	{"tenant":"acme","subject":"01a2c270-b294-72ce-91c1-54d0c65f0554","sequence":5,"at":"2026-12-29T15:34:55.429Z","kind":"approved","by":"reviewer","data":{"version":1,"commandHash":"sha256:501be896c0f373dba07b64e567770b047bd8174475b441bd78df65c83932981b","dispatchHash":"sha256:2cf8e75e83f46946ce0730f98bea119e96e3f8b2e643d7e3b9203cf486e21b50","state":{"lifecycle":"REVALIDATING","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:4be595fb47b3679240ca5f25ada87c3f86fc1a129626347cf3d4c52ebaffa8b8","hash":"sha256:72fd2d7cff66ccafaca1204f2411fd18ff15e2abe2f42b4757408400268512bd"}
01a2c270-b294-72ce-91c1-54d0c65f0554	6	acme	14	{"tenant":"acme","subject":"01a2c270-b294-72ce-91c1-54d0c65f0554","sequence":6,"at":"2026-12-29T15:34:55.464Z","kind":"claimed","by":null,"data":{"attempt":"01a2c270-b2e5-71db-9a81-c38849e18ac7","requestDigest":"sha256:3331d2c9b5107aea1f254787b793563870e24ef73d55670c8722ebd5a46ec39a","binding":{"version":1,"commandHash":"sha256:501be896c0f373dba07b64e567770b047bd8174475b441bd78df65c83932981b","dispatchHash":"sha256:2cf8e75e83f46946ce0730f98bea119e96e3f8b2e643d7e3b9203cf486e21b50"},"configuration":"sha256:9ada3f714ce37fc7fa5e3a6b7ccbd18f5f73788e8c6b3d926bdb8fabadecbf6f","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:72fd2d7cff66ccafaca1204f2411fd18ff15e2abe2f42b4757408400268512bd","hash":"sha256:d44010679dac8268bf45becbb7424fe0645a55abf047a658c21d6304e4d57b42"}
01a2c270-b294-72ce-91c1-54d0c65f0554	7	acme	15	{"tenant":"acme","subject":"01a2c270-b294-72ce-91c1-54d0c65f0554","sequence":7,"at":"2026-12-29T15:34:55.483Z","kind":"reply_judged","by":null,"data":{"attempt":"01a2c270-b2e5-71db-9a81-c38849e18ac7","finding":"sha256:c7203b988d7f989d8fd0915fb1d608ee0005ee7eb76b8ec8adec24629d1dfa42","result":"sha256:ea4650158f3ee2af1eb6054f70a74f06be64c826c3792d4b29a7e74976dcacc6","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:d44010679dac8268bf45becbb7424fe0645a55abf047a658c21d6304e4d57b42","hash":"sha256:98064414b87cff999664a7b6b25f794d46b68e106ca1bd0245de76062a3af5b3"}
01a2c270-b294-72ce-91c1-54d0c65f0554	8	acme	16	{"tenant":"acme","subject":"01a2c270-b294-72ce-91c1-54d0c65f0554","sequence":8,"at":"2026-12-29T15:34:55.483Z","kind":"committed","by":null,"data":{"state":{"lifecycle":"RESOLVED","commit":"committed","observation":"not_applicable","reservation":"consumed","integrity":"unchecked"}},"previous":"sha256:98064414b87cff999664a7b6b25f794d46b68e106ca1bd0245de76062a3af5b3","hash":"sha256:d25ee740d26b74c4a46fdf78156d4b54acd877cdb0d9895b7703eb1b2a73a4e9"}
01a2c270-b343-770b-b4a8-a580dfbe7f69	1	acme	17	{"tenant":"acme","subject":"01a2c270-b343-770b-b4a8-a580dfbe7f69","sequence":1,"at":"2026-12-29T15:34:55.561Z","kind":"proposed","by":"deployer","data":{"operation":"billing.refund.v1","target":{"charge":"ch_3","connection":"billing"},"requestDigest":"sha256:956a4658d83d7b06cec436b68d0c3dc4400b0be7d39af71e2d0fc7c7ddfea1dc","chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:2d732dfb4a57f8140f0846ec7b073132a8e34219982df86df1f38470f19da558"}
01a2c270-b343-770b-b4a8-a580dfbe7f69	2	acme	18	{"tenant":"acme","subject":"01a2c270-b343-770b-b4a8-a580dfbe7f69","sequence":2,"at":"2026-12-29T15:34:55.561Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":false,"approvals":0,"rules":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:2d732dfb4a57f8140f0846ec7b073132a8e34219982df86df1f38470f19da558","hash":"sha256:5c085e324722bad69e0f57b481336d08719f1b090078a523ccd0be1feacba19c"}
01a2c270-b343-770b-b4a8-a580dfbe7f69	3	acme	19	{"tenant":"acme","subject":"01a2c270-b343-770b-b4a8-a580dfbe7f69","sequence":3,"at":"2026-12-29T15:34:55.561Z","kind":"planned","by":null,"data":{"version":1,"commandHash":"sha256:68f1cd6e5c0f6f58239f85dc683470910256e79f98e3e854cd3f60958d89ef50","dispatchHash":"sha256:7d30212cada67090ddf1ad5c671540b9c71ece421a2320ff07080a65dca2d1d1","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:5c085e324722bad69e0f57b481336d08719f1b090078a523ccd0be1feacba19c","hash":"sha256:d27a41fef37f082554dfb52d9f1590fd7bf5980f9ab644be4ca6e869586e9ab1"}
01a2c270-b343-770b-b4a8-a580dfbe7f69	4	acme	20	{"tenant":"acme","subject":"01a2c270-b343-770b-b4a8-a580dfbe7f69","sequence":4,"at":"2026-12-29T15:34:55.561Z","kind":"review_requested","by":null,"data":{"version":1,"required":1,"approvers":null,"counted":[],"state":{"lifecycle":"AWAITING_APPROVAL","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:d27a41fef37f082554dfb52d9f1590fd7bf5980f9ab644be4ca6e869586e9ab1","hash":"sha256:e9f7061a4539cf94ac2b5d5de4725820e115ccd0d98869da49d1ca7749826da6"}
01a2c270-b343-770b-b4a8-a580dfbe7f69	5	acme	21	{"tenant":"acme","subject":"01a2c270-b343-770b-b4a8-a580dfbe7f69","sequence":5,"at":"2026-12-29T15:34:55.592Z","kind":"denied","by":"reviewer","data":{"code":"REVIEW_REJECTED","state":{"lifecycle":"DENIED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:e9f7061a4539cf94ac2b5d5de4725820e115ccd0d98869da49d1ca7749826da6","hash":"sha256:1f0972304ad2a01142e2acdea14334b16a8483d82480f4abc61b114fef8c1c3d"}
01a2c270-b376-70e4-a78e-e0e76247aa59	1	acme	22	{"tenant":"acme","subject":"01a2c270-b376-70e4-a78e-e0e76247aa59","sequence":1,"at":"2026-12-29T15:34:55.613Z","kind":"proposed","by":"deployer","data":{"operation":"billing.refund.v1","target":{"charge":"ch_3","connection":"billing"},"requestDigest":"sha256:51a6647fca2916f2db0d23d446b7c2cd1745aec68ec94c0e42fec2d4cc295c10","chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:cc5d3939255e69416b55630ca249e707b1c0afd059563c43e2a8687c81479acb"}
01a2c270-b376-70e4-a78e-e0e76247aa59	2	acme	23	{"tenant":"acme","subject":"01a2c270-b376-70e4-a78e-e0e76247aa59","sequence":2,"at":"2026-12-29T15:34:55.613Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":false,"approvals":0,"rules":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:cc5d3939255e69416b55630ca249e707b1c0afd059563c43e2a8687c81479acb","hash":"sha256:b9c9759e26bdcd0101b0c3c6e08f48136d11ab73e80a3cd7500e1f3c1559dfab"}
01a2c270-b376-70e4-a78e-e0e76247aa59	3	acme	24	{"tenant":"acme","subject":"01a2c270-b376-70e4-a78e-e0e76247aa59","sequence":3,"at":"2026-12-29T15:34:55.613Z","kind":"planned","by":null,"data":{"version":1,"commandHash":"sha256:b6db07501849acff2ae25c6e512540acb9bea73fffc9100a98be2c6e6e3973c8","dispatchHash":"sha256:70ba77eeb7a531d64ebc29ac623c661c3433e5e0a047e4134201315dd9d6cc47","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:b9c9759e26bdcd0101b0c3c6e08f48136d11ab73e80a3cd7500e1f3c1559dfab","hash":"sha256:c7b02efce6712938e7a96cff1f369f11f29708720c2b1b1c062c54916b91bfc0"}
01a2c270-b376-70e4-a78e-e0e76247aa59	4	acme	25	{"tenant":"acme","subject":"01a2c270-b376-70e4-a78e-e0e76247aa59","sequence":4,"at":"2026-12-29T15:34:55.613Z","kind":"review_requested","by":null,"data":{"version":1,"required":1,"approvers":null,"counted":[],"state":{"lifecycle":"AWAITING_APPROVAL","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:c7b02efce6712938e7a96cff1f369f11f29708720c2b1b1c062c54916b91bfc0","hash":"sha256:80c5cd11a3fcfa8ae8414cbe00055bdc1ec5c865e8b6cc670f26d400d13b7790"}
01a2c270-b38e-76cb-b2f9-456355c13038	1	acme	26	{"tenant":"acme","subject":"01a2c270-b38e-76cb-b2f9-456355c13038","sequence":1,"at":"2026-12-29T15:34:55.635Z","kind":"proposed","by":"deployer","data":{"operation":"billing.refund.v1","target":{"charge":"ch_3","connection":"billing"},"requestDigest":"sha256:fe7d719dc48f7504081390e91f5de2108411ce5ee1f9a2e7d9ebaad2ec9f00e5","chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:767b8b044cb9a53577dbd54068959e7272a7f4c439cd639ede1bb2aee383a8fa"}
01a2c270-b38e-76cb-b2f9-456355c13038	2	acme	27	{"tenant":"acme","subject":"01a2c270-b38e-76cb-b2f9-456355c13038","sequence":2,"at":"2026-12-29T15:34:55.635Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":true,"approvals":0,"rules":["policy.cedar#policy0"],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:767b8b044cb9a53577dbd54068959e7272a7f4c439cd639ede1bb2aee383a8fa","hash":"sha256:d815e219d3bb26a5ce3dd7690ec5b0ef27941bc415dd6e328867a4aa05d25939"}
01a2c270-b38e-76cb-b2f9-456355c13038	3	acme	28	{"tenant":"acme","subject":"01a2c270-b38e-76cb-b2f9-456355c13038","sequence":3,"at":"2026-12-29T15:34:55.635Z","kind":"denied","by":null,"data":{"code":"POLICY_DENIED","state":{"lifecycle":"DENIED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:d815e219d3bb26a5ce3dd7690ec5b0ef27941bc415dd6e328867a4aa05d25939","hash":"sha256:41a5610430613ad6301a53f51a1c8913ab78332392519d7b0bedaabed89548ac"}
01a2c270-b3a6-732e-8597-982c42a95161	1	acme	29	{"tenant":"acme","subject":"01a2c270-b3a6-732e-8597-982c42a95161","sequence":1,"at":"2026-12-29T15:34:55.661Z","kind":"proposed","by":"deployer","data":{"operation":"billing.refund.v1","target":{"charge":"ch_3","connection":"billing"},"requestDigest":"sha256:159eccd8397c0d8f03c3017117b3f33a44ee686e63c4f86fda05cd17d1f82daf","chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:af65063f32b4c8740bccf77aa813b3090238534b80cf1b349b447273b5d684c4"}
01a2c270-b3a6-732e-8597-982c42a95161	2	acme	30	{"tenant":"acme","subject":"01a2c270-b3a6-732e-8597-982c42a95161","sequence":2,"at":"2026-12-29T15:34:55.661Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":false,"approvals":0,"rules":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:af65063f32b4c8740bccf77aa813b3090238534b80cf1b349b447273b5d684c4","hash":"sha256:9b03f7fb095770166e499e03fc71c582bd8436f78dc15780d408be3d0c7452b3"}
01a2c270-b3a6-732e-8597-982c42a95161	3	acme	31	{"tenant":"acme","subject":"01a2c270-b3a6-732e-8597-982c42a95161","sequence":3,"at":"2026-12-29T15:34:55.661Z","kind":"planned","by":null,"data":{"version":1,"commandHash":"sha256:72d7e86645a15981b5c9a13f0fa729c005e4c36a80a9bbfbcdf3717413eeda91","dispatchHash":"sha256:6c6dca678082e0b6c540949aeb06cd06382de88f6382b5ff9291777834dcf768","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:9b03f7fb095770166e499e03fc71c582bd8436f78dc15780d408be3d0c7452b3","hash":"sha256:5f4448cf305607080ff4a105ab46fc88c1a8639e8d800fa5612c2de1a8f0b19b"}
01a2c270-b3a6-732e-8597-982c42a95161	4	acme	32	{"tenant":"acme","subject":"01a2c270-b3a6-732e-8597-982c42a95161","sequence":4,"at":"2026-12-29T15:34:55.661Z","kind":"claimed","by":null,"data":{"attempt":"01a2c270-b3ab-75a3-835d-9e3621973f91","requestDigest":"sha256:207874bdb85d9a3190099e17dc37e92216bf517d7886a46ea869df01a3577d32","binding":{"version":1,"commandHash":"sha256:72d7e86645a15981b5c9a13f0fa729c005e4c36a80a9bbfbcdf3717413eeda91","dispatchHash":"sha256:6c6dca678082e0b6c540949aeb06cd06382de88f6382b5ff9291777834dcf768"},"configuration":"sha256:9ada3f714ce37fc7fa5e3a6b7ccbd18f5f73788e8c6b3d926bdb8fabadecbf6f","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:5f4448cf305607080ff4a105ab46fc88c1a8639e8d800fa5612c2de1a8f0b19b","hash":"sha256:352f10895b612fbed4cdb5f062775035c5058fdd93b0b173504eaa00b781f3b0"}
01a2c270-b3a6-732e-8597-982c42a95161	5	acme	33	{"tenant":"acme","subject":"01a2c270-b3a6-732e-8597-982c42a95161","sequence":5,"at":"2026-12-29T15:34:55.675Z","kind":"reply_judged","by":null,"data":{"attempt":"01a2c270-b3ab-75a3-835d-9e3621973f91","finding":"sha256:b973f9c0f610b18513c0ce881792ff86f2057b9f0a27e65d9e4155334cd8cdc4","result":"sha256:91d752b8c99c98e6e468c234b761314975bd6d4d9462669de643b4154a1eecee","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:352f10895b612fbed4cdb5f062775035c5058fdd93b0b173504eaa00b781f3b0","hash":"sha256:85a90bfe93ba9fc29a7dae15612cbf7f84f9de1ffd8cd0f1a0e796b236b200fb"}
01a2c270-b3a6-732e-8597-982c42a95161	6	acme	34	{"tenant":"acme","subject":"01a2c270-b3a6-732e-8597-982c42a95161","sequence":6,"at":"2026-12-29T15:34:55.675Z","kind":"rejected","by":null,"data":{"code":"TARGET_REFUSED","state":{"lifecycle":"RESOLVED","commit":"rejected","observation":"not_applicable","reservation":"released","integrity":"unchecked"}},"previous":"sha256:85a90bfe93ba9fc29a7dae15612cbf7f84f9de1ffd8cd0f1a0e796b236b200fb","hash":"sha256:403541086eec5b7feaeddf42550271293c207a56fbf0e6bb951a947f75747821"}
01a2c270-b408-7118-909a-f475e3d9efd0	1	acme	35	{"tenant":"acme","subject":"01a2c270-b408-7118-909a-f475e3d9efd0","sequence":1,"at":"2026-12-29T15:34:55.759Z","kind":"proposed","by":"deployer","data":{"operation":"billing.refund.v1","target":{"charge":"ch_held","connection":"billing"},"requestDigest":"sha256:d101b64933e875ad65d6eefec3b6346997047c70e9735826748504420cfdafc0","chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:51017c6d45a9077b04378073fb86d71c49fbe01727e1110cc9104c810ca1eb71"}
01a2c270-b408-7118-909a-f475e3d9efd0	2	acme	36	{"tenant":"acme","subject":"01a2c270-b408-7118-909a-f475e3d9efd0","sequence":2,"at":"2026-12-29T15:34:55.759Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":false,"approvals":0,"rules":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:51017c6d45a9077b04378073fb86d71c49fbe01727e1110cc9104c810ca1eb71","hash":"sha256:9801856d9107ec14c6467b1af9555abc80f55225d41d6655197ab215f1aeee3d"}
01a2c270-b408-7118-909a-f475e3d9efd0	3	acme	37	{"tenant":"acme","subject":"01a2c270-b408-7118-909a-f475e3d9efd0","sequence":3,"at":"2026-12-29T15:34:55.759Z","kind":"planned","by":null,"data":{"version":1,"commandHash":"sha256:509490b086919adc806742ce3fe5abb0a494145eb0c5cb766937c32e677f3764","dispatchHash":"sha256:4d52a624acdbb5077ed0d57d07286f27fa064cbda32779dacf408879a726174e","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:9801856d9107ec14c6467b1af9555abc80f55225d41d6655197ab215f1aeee3d","hash":"sha256:c2d40000c6b68231ad51d4611469f1fd9a3c6f1cf64a90a76a9098d1c436e579"}
01a2c270-b408-7118-909a-f475e3d9efd0	4	acme	38	{"tenant":"acme","subject":"01a2c270-b408-7118-909a-f475e3d9efd0","sequence":4,"at":"2026-12-29T15:34:55.759Z","kind":"claimed","by":null,"data":{"attempt":"01a2c270-b40e-777a-b904-fbaa29b90ebe","requestDigest":"sha256:ab980851bd36cfe07ce0ec077d15da27d6051f02d870b5b694679d1d9b5fcc85","binding":{"version":1,"commandHash":"sha256:509490b086919adc806742ce3fe5abb0a494145eb0c5cb766937c32e677f3764","dispatchHash":"sha256:4d52a624acdbb5077ed0d57d07286f27fa064cbda32779dacf408879a726174e"},"configuration":"sha256:9ada3f714ce37fc7fa5e3a6b7ccbd18f5f73788e8c6b3d926bdb8fabadecbf6f","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:c2d40000c6b68231ad51d4611469f1fd9a3c6f1cf64a90a76a9098d1c436e579","hash":"sha256:17d18fbae63c97df4a1bb05c70808a9c3271a1f1da8c8fb16480762cb5457f4b"}
01a2c270-b578-7334-9afe-2f3ed9b5c427	2	acme	80	{"tenant":"acme","subject":"01a2c270-b578-7334-9afe-2f3ed9b5c427","sequence":2,"at":"2026-12-29T15:34:56.129Z","kind":"revoked","by":"session:01a2c270-b578-7334-9afe-2f3dbf05b355","data":{},"previous":"sha256:bcfb838bf9c0e67aebe1d5e12a9e302adda9901b7880827d0be0419cebc3bb3d","hash":"sha256:944a2c575f157013643773e5c6b0dc1b0d01ecd626d3889a71043818e9f20db7"}
01a2c270-b408-7118-909a-f475e3d9efd0	5	acme	39	{"tenant":"acme","subject":"01a2c270-b408-7118-909a-f475e3d9efd0","sequence":5,"at":"2026-12-29T15:34:55.771Z","kind":"reply_judged","by":null,"data":{"attempt":"01a2c270-b40e-777a-b904-fbaa29b90ebe","finding":"sha256:90b293a45845df46dbdbd2034ce462cdd656514f0a8ba22fcdc813709266a678","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:17d18fbae63c97df4a1bb05c70808a9c3271a1f1da8c8fb16480762cb5457f4b","hash":"sha256:c659a2797ef70ab905cbb1ce923685f3202d7c51d61b3f396e60aa56353af26c"}
01a2c270-b408-7118-909a-f475e3d9efd0	6	acme	40	{"tenant":"acme","subject":"01a2c270-b408-7118-909a-f475e3d9efd0","sequence":6,"at":"2026-12-29T15:34:55.771Z","kind":"unknown","by":null,"data":{"code":"REPLY_LOST","state":{"lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:c659a2797ef70ab905cbb1ce923685f3202d7c51d61b3f396e60aa56353af26c","hash":"sha256:eba34cc8910fdcb2342fcf596b12a37b47756f72e4d20ea4ca52aa10a9d658a0"}
01a2c270-b408-7118-909a-f475e3d9efd0	7	acme	41	{"tenant":"acme","subject":"01a2c270-b408-7118-909a-f475e3d9efd0","sequence":7,"at":"2026-12-29T15:34:55.785Z","kind":"history_read","by":null,"data":{"attempt":"01a2c270-b40e-777a-b904-fbaa29b90ebe","finding":"sha256:b362b132b7a0bf2d6d9516ef364b873506e288ee3747b4ce09159028b5128434","state":{"lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:eba34cc8910fdcb2342fcf596b12a37b47756f72e4d20ea4ca52aa10a9d658a0","hash":"sha256:587c811209370aae13933f58620d68f7605bcf2c595db18a01784ef0fa1834b4"}
01a2c270-b428-75cf-8120-f7ead37189a2	1	acme	42	{"tenant":"acme","subject":"01a2c270-b428-75cf-8120-f7ead37189a2","sequence":1,"at":"2026-12-29T15:34:55.793Z","kind":"proposed","by":"deployer","data":{"operation":"billing.refund.v1","target":{"charge":"ch_released","connection":"billing"},"requestDigest":"sha256:040a5acea519a9ba653c5c9b32e1e431114cce3958db8b30cceffdd306bcbd1b","chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:20e8971223d3168dbfde3b779db97aa3ff973f14cdb97f115d582f0b518dd1b6"}
01a2c270-b428-75cf-8120-f7ead37189a2	2	acme	43	{"tenant":"acme","subject":"01a2c270-b428-75cf-8120-f7ead37189a2","sequence":2,"at":"2026-12-29T15:34:55.793Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":false,"approvals":0,"rules":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:20e8971223d3168dbfde3b779db97aa3ff973f14cdb97f115d582f0b518dd1b6","hash":"sha256:ccb9704b0b0676e7d44be4717f970d8fac83548c6ea5b3999980591b6a062a5b"}
01a2c270-b428-75cf-8120-f7ead37189a2	3	acme	44	{"tenant":"acme","subject":"01a2c270-b428-75cf-8120-f7ead37189a2","sequence":3,"at":"2026-12-29T15:34:55.793Z","kind":"planned","by":null,"data":{"version":1,"commandHash":"sha256:329d21b064d744032724055693488ebf7975c11d021bbdec8166a5b542aa9176","dispatchHash":"sha256:7c2fa516af5b931f8c45670da34a7a3987b609dcef10da4e0c8c043666080c02","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:ccb9704b0b0676e7d44be4717f970d8fac83548c6ea5b3999980591b6a062a5b","hash":"sha256:6853d40d097f9eea9d72d7bbec9e2f839292331d8e2fac06d427d0317587476c"}
01a2c270-b428-75cf-8120-f7ead37189a2	4	acme	45	{"tenant":"acme","subject":"01a2c270-b428-75cf-8120-f7ead37189a2","sequence":4,"at":"2026-12-29T15:34:55.793Z","kind":"claimed","by":null,"data":{"attempt":"01a2c270-b42e-715e-98d6-0926dc5e4235","requestDigest":"sha256:34bd30905ee9af4349f48411b2ccbbedd9a70eab6a72830cdbacdcfc4f38b1fd","binding":{"version":1,"commandHash":"sha256:329d21b064d744032724055693488ebf7975c11d021bbdec8166a5b542aa9176","dispatchHash":"sha256:7c2fa516af5b931f8c45670da34a7a3987b609dcef10da4e0c8c043666080c02"},"configuration":"sha256:9ada3f714ce37fc7fa5e3a6b7ccbd18f5f73788e8c6b3d926bdb8fabadecbf6f","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:6853d40d097f9eea9d72d7bbec9e2f839292331d8e2fac06d427d0317587476c","hash":"sha256:23a55aff3e83d4ffba108b0494ea942677b2e101819c0a951dc86ba71b38c549"}
01a2c270-b428-75cf-8120-f7ead37189a2	5	acme	46	{"tenant":"acme","subject":"01a2c270-b428-75cf-8120-f7ead37189a2","sequence":5,"at":"2026-12-29T15:34:55.806Z","kind":"reply_judged","by":null,"data":{"attempt":"01a2c270-b42e-715e-98d6-0926dc5e4235","finding":"sha256:90b293a45845df46dbdbd2034ce462cdd656514f0a8ba22fcdc813709266a678","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:23a55aff3e83d4ffba108b0494ea942677b2e101819c0a951dc86ba71b38c549","hash":"sha256:bb2daf8bcee3bbe6de2d6c14397aaa98face1d113a05448e33da08a2e902743e"}
01a2c270-b428-75cf-8120-f7ead37189a2	6	acme	47	{"tenant":"acme","subject":"01a2c270-b428-75cf-8120-f7ead37189a2","sequence":6,"at":"2026-12-29T15:34:55.806Z","kind":"unknown","by":null,"data":{"code":"REPLY_LOST","state":{"lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:bb2daf8bcee3bbe6de2d6c14397aaa98face1d113a05448e33da08a2e902743e","hash":"sha256:f2e1f3db789f891aa894c86b5e28ab58309e05d6b4f0a1f8169982473e972acd"}
01a2c270-b428-75cf-8120-f7ead37189a2	7	acme	48	{"tenant":"acme","subject":"01a2c270-b428-75cf-8120-f7ead37189a2","sequence":7,"at":"2026-12-29T15:34:55.820Z","kind":"history_read","by":null,"data":{"attempt":"01a2c270-b42e-715e-98d6-0926dc5e4235","finding":"sha256:b362b132b7a0bf2d6d9516ef364b873506e288ee3747b4ce09159028b5128434","state":{"lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:f2e1f3db789f891aa894c86b5e28ab58309e05d6b4f0a1f8169982473e972acd","hash":"sha256:cac367aa5962c7eb32e12a9575a63f6c79adba587d04dc91efcc885d9e73d796"}
01a2c270-b428-75cf-8120-f7ead37189a2	8	acme	49	{"tenant":"acme","subject":"01a2c270-b428-75cf-8120-f7ead37189a2","sequence":8,"at":"2026-12-29T15:34:55.877Z","kind":"release_signed","by":"ops","data":{"reason":"checked","state":{"lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:cac367aa5962c7eb32e12a9575a63f6c79adba587d04dc91efcc885d9e73d796","hash":"sha256:02c3983854dc6b3ca3e9ce6e0763bb3aa1cc00815ce5540b0483bb7823ef4e3e"}
01a2c270-b428-75cf-8120-f7ead37189a2	9	acme	50	{"tenant":"acme","subject":"01a2c270-b428-75cf-8120-f7ead37189a2","sequence":9,"at":"2026-12-29T15:34:55.892Z","kind":"release_signed","by":"second-ops","data":{"reason":"checked","state":{"lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:02c3983854dc6b3ca3e9ce6e0763bb3aa1cc00815ce5540b0483bb7823ef4e3e","hash":"sha256:dc772263596abc63832256b3ccde03372d67b4b2b069af3914d47959d2875e5f"}
01a2c270-b428-75cf-8120-f7ead37189a2	10	acme	51	{"tenant":"acme","subject":"01a2c270-b428-75cf-8120-f7ead37189a2","sequence":10,"at":"2026-12-29T15:34:55.892Z","kind":"vacated","by":null,"data":{"fence":null,"state":{"lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:dc772263596abc63832256b3ccde03372d67b4b2b069af3914d47959d2875e5f","hash":"sha256:9f034442d7a4ca15a69f0ec2141125683a82e0b87ab2451bdd12d4caa84cb81f"}
01a2c270-b4a1-7677-bc91-22c4a5024c0a	1	acme	52	{"tenant":"acme","subject":"01a2c270-b4a1-7677-bc91-22c4a5024c0a","sequence":1,"at":"2026-12-29T15:34:55.909Z","kind":"proposed","by":"firefighter","data":{"operation":"billing.refund.v1","target":{"charge":"ch_4","connection":"billing"},"requestDigest":"sha256:a254a11e28407b798620c4468356ce2c59da584c57e684bf3078ae1f79bbe134","chain":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:d56bd494f56dabef44804bd896f959d678fc5cb17e5b02ac0ed226de8ad26c55"}
01a2c270-b4a1-7677-bc91-22c4a5024c0a	2	acme	53	{"tenant":"acme","subject":"01a2c270-b4a1-7677-bc91-22c4a5024c0a","sequence":2,"at":"2026-12-29T15:34:55.909Z","kind":"glass_broken","by":"firefighter","data":{"reason":"now","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:d56bd494f56dabef44804bd896f959d678fc5cb17e5b02ac0ed226de8ad26c55","hash":"sha256:b730c0ec07ab545e3af7f790a9832e9dd0d54beba34bf2873f188cf8fdc47d21"}
01a2c270-b4a1-7677-bc91-22c4a5024c0a	3	acme	54	{"tenant":"acme","subject":"01a2c270-b4a1-7677-bc91-22c4a5024c0a","sequence":3,"at":"2026-12-29T15:34:55.909Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":false,"approvals":0,"rules":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:b730c0ec07ab545e3af7f790a9832e9dd0d54beba34bf2873f188cf8fdc47d21","hash":"sha256:9adbd1cb54118a97c246b7c3c38870b6d41547bcdc8037a7a0ec3820c436b529"}
01a2c270-b4a1-7677-bc91-22c4a5024c0a	4	acme	55	{"tenant":"acme","subject":"01a2c270-b4a1-7677-bc91-22c4a5024c0a","sequence":4,"at":"2026-12-29T15:34:55.909Z","kind":"planned","by":null,"data":{"version":1,"commandHash":"sha256:3171773609753ed192127f465db7e44c54c55620bd76444bff7cf9c14f217d70","dispatchHash":"sha256:0abecb46bb014079f2d541964be01721a5c1cd4115f6b1f3d0c9975df0bc8c62","state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:9adbd1cb54118a97c246b7c3c38870b6d41547bcdc8037a7a0ec3820c436b529","hash":"sha256:48796071b663227b4f14274e53a07eab3493ca633e078927c026a5bdbed776c0"}
01a2c270-b4a1-7677-bc91-22c4a5024c0a	5	acme	56	{"tenant":"acme","subject":"01a2c270-b4a1-7677-bc91-22c4a5024c0a","sequence":5,"at":"2026-12-29T15:34:55.909Z","kind":"safeguards_passed","by":null,"data":{"holds":[],"freezes":[],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:48796071b663227b4f14274e53a07eab3493ca633e078927c026a5bdbed776c0","hash":"sha256:49b7fa682bc69e30b672866d7204306c8f471154785517de3b68732946e00342"}
01a2c270-b4a1-7677-bc91-22c4a5024c0a	6	acme	57	{"tenant":"acme","subject":"01a2c270-b4a1-7677-bc91-22c4a5024c0a","sequence":6,"at":"2026-12-29T15:34:55.909Z","kind":"claimed","by":null,"data":{"attempt":"01a2c270-b4a4-7603-94cd-92ee0c701838","requestDigest":"sha256:774d6d295c624c53fa9c616c2b35ce3019617001a8053646ad436ccddaf46be9","binding":{"version":1,"commandHash":"sha256:3171773609753ed192127f465db7e44c54c55620bd76444bff7cf9c14f217d70","dispatchHash":"sha256:0abecb46bb014079f2d541964be01721a5c1cd4115f6b1f3d0c9975df0bc8c62"},"configuration":"sha256:9ada3f714ce37fc7fa5e3a6b7ccbd18f5f73788e8c6b3d926bdb8fabadecbf6f","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:49b7fa682bc69e30b672866d7204306c8f471154785517de3b68732946e00342","hash":"sha256:ae6c0addc8a9c15b570bbe841d22faacbe62e90910baf6cee1f9652e3e6f1f1a"}
01a2c270-b4a1-7677-bc91-22c4a5024c0a	7	acme	58	{"tenant":"acme","subject":"01a2c270-b4a1-7677-bc91-22c4a5024c0a","sequence":7,"at":"2026-12-29T15:34:55.921Z","kind":"reply_judged","by":null,"data":{"attempt":"01a2c270-b4a4-7603-94cd-92ee0c701838","finding":"sha256:c7203b988d7f989d8fd0915fb1d608ee0005ee7eb76b8ec8adec24629d1dfa42","result":"sha256:393d39d535b033be4cef65e55011359df0f54652e8f9494f8038eac634298fe3","state":{"lifecycle":"DISPATCH_RECORDED","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked"}},"previous":"sha256:ae6c0addc8a9c15b570bbe841d22faacbe62e90910baf6cee1f9652e3e6f1f1a","hash":"sha256:0909210982e3462779e60d9b95a486cd01a4d160648c7d65a3f3ab2a1d6bef4a"}
01a2c270-b4a1-7677-bc91-22c4a5024c0a	8	acme	59	{"tenant":"acme","subject":"01a2c270-b4a1-7677-bc91-22c4a5024c0a","sequence":8,"at":"2026-12-29T15:34:55.921Z","kind":"committed","by":null,"data":{"state":{"lifecycle":"RESOLVED","commit":"committed","observation":"not_applicable","reservation":"consumed","integrity":"unchecked"}},"previous":"sha256:0909210982e3462779e60d9b95a486cd01a4d160648c7d65a3f3ab2a1d6bef4a","hash":"sha256:8755f18b2a2141e013c0b45e856f7cf831de7d2b3c5ea0301c3a150f4f89f106"}
01a2c270-b4a1-7677-bc91-22c4a5024c0a	9	acme	60	{"tenant":"acme","subject":"01a2c270-b4a1-7677-bc91-22c4a5024c0a","sequence":9,"at":"2026-12-29T15:34:55.993Z","kind":"acknowledged","by":"ops","data":{"reason":"fine","state":{"lifecycle":"RESOLVED","commit":"committed","observation":"not_applicable","reservation":"consumed","integrity":"unchecked"}},"previous":"sha256:8755f18b2a2141e013c0b45e856f7cf831de7d2b3c5ea0301c3a150f4f89f106","hash":"sha256:e809e0e5c5d75dde53a0f30d755d3a97dbc72d890bfef9ca769109bb27097c8c"}
01a2c270-b50c-77db-a894-c286ef8ce828	1	acme	61	{"tenant":"acme","subject":"01a2c270-b50c-77db-a894-c286ef8ce828","sequence":1,"at":"2026-12-29T15:34:56.013Z","kind":"issued","by":"deployer","data":{"holder":"helper","ancestors":["01a2c270-b1b6-7426-a84a-8d6169c29968"],"terms":{"operations":["billing.refund.v1"],"target":{"charge":"ch_9","connection":"billing"},"allow":{},"compensates":"own","delegable":false,"limits":{"spend":{"cents":1000}}},"expiresAt":"2026-12-29T16:34:56.013Z"},"previous":null,"hash":"sha256:6ef8324fd8436cdcccfac5b4f8ef0227b151fdbd2ce0c7161cb0160e638b4849"}
01a2c270-b52a-751b-879c-eaa81d38e90c	1	acme	63	{"tenant":"acme","subject":"01a2c270-b52a-751b-879c-eaa81d38e90c","sequence":1,"at":"2026-12-29T15:34:56.048Z","kind":"proposed","by":"deployer","data":{"operation":"billing.refund.v1","target":{"charge":"ch_6","connection":"billing"},"requestDigest":"sha256:ffb8d24d0a4164ff6a4a92a4b3c7427f92192e599285948493bae77d16ad56ef","chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:90cc9d4a6430051141f6c0439c2d88958d74cb5b06ab65041d42ec2d8f65abea"}
01a2c270-b52a-751b-879c-eaa81d38e90c	5	acme	67	{"tenant":"acme","subject":"01a2c270-b52a-751b-879c-eaa81d38e90c","sequence":5,"at":"2026-12-29T15:34:56.048Z","kind":"prepared","by":null,"data":{"commitBy":"2026-12-29T15:49:56.048Z","state":{"lifecycle":"ADMITTED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:bafc35496c43487a0b696bcd4de008c8457e6ea388fc62a8bee1b70d7e066e51","hash":"sha256:7d2857f89fbf204f872f7dec11bf5a464fe8995ee6043457c207b4bcabd41a6c"}
01a2c270-b540-7099-9a33-f9484268c609	1	acme	68	{"tenant":"acme","subject":"01a2c270-b540-7099-9a33-f9484268c609","sequence":1,"at":"2026-12-29T15:34:56.067Z","kind":"created","by":"deployer","data":{"queue":"q","workers":["deployer"],"grant":"01a2c270-b540-7099-9a33-f9492d39d962","retry":{"maxAttempts":5,"backoff":"1s","maxBackoff":"5m","on":["LEASE_EXPIRED","WORKER_FAILED","WORKER_STOPPED"],"deadline":"24h","takeover":true,"reuseArtifacts":true},"contract":{"price":{},"failurePrice":{},"privacy":"open","retention":"168h"}},"previous":null,"hash":"sha256:1ba04956de36c15f4cf74de9e69ff91979b50d1e45c2ed2a503ed24883694c8e"}
01a2c270-b540-7099-9a33-f9492d39d962	1	acme	69	{"tenant":"acme","subject":"01a2c270-b540-7099-9a33-f9492d39d962","sequence":1,"at":"2026-12-29T15:34:56.067Z","kind":"issued","by":"deployer","data":{"holder":"task:01a2c270-b540-7099-9a33-f9484268c609","ancestors":["01a2c270-b1b6-7426-a84a-8d6169c29968"],"terms":{"operations":["billing.refund.v1"],"target":{"charge":"*","connection":"billing"},"allow":{},"compensates":"own","delegable":false,"limits":{}},"expiresAt":"2026-12-30T15:34:56.067Z"},"previous":null,"hash":"sha256:2fdeab391c985402366a50907f58ab31686c067b1c8851630f29dac6e052373a"}
01a2c270-b540-7099-9a33-f9484268c609	2	acme	70	{"tenant":"acme","subject":"01a2c270-b540-7099-9a33-f9484268c609","sequence":2,"at":"2026-12-29T15:34:56.082Z","kind":"leased","by":"deployer","data":{"epoch":1,"expiresAt":"2026-12-29T15:35:26.082Z"},"previous":"sha256:1ba04956de36c15f4cf74de9e69ff91979b50d1e45c2ed2a503ed24883694c8e","hash":"sha256:e08956436cc5c8fef9f4521d83da0b26c17dd276bfb7fbb7bcbeb1bc1f7ae48e"}
01a2c270-b55a-7298-946e-7adfb61da3b8	1	acme	71	{"tenant":"acme","subject":"01a2c270-b55a-7298-946e-7adfb61da3b8","sequence":1,"at":"2026-12-29T15:34:56.098Z","kind":"proposed","by":"task:01a2c270-b540-7099-9a33-f9484268c609","data":{"operation":"billing.refund.v1","target":{"charge":"ch_6","connection":"billing"},"requestDigest":"sha256:dcd4dad1ecb37996b8a23256a0c65c9c81b549947666d1d65f3cb882851e9ade","chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"},{"grant":"01a2c270-b540-7099-9a33-f9492d39d962","holder":"task:01a2c270-b540-7099-9a33-f9484268c609","bond":{"task":"01a2c270-b540-7099-9a33-f9484268c609"}}],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":null,"hash":"sha256:c410e28a3e3d9bcb2d8939a2cdab33d04a6eac3a1dc3b140d339283a26784d9c"}
01a2c270-b55a-7298-946e-7adfb61da3b8	2	acme	72	{"tenant":"acme","subject":"01a2c270-b55a-7298-946e-7adfb61da3b8","sequence":2,"at":"2026-12-29T15:34:56.098Z","kind":"attributed","by":"deployer","data":{"under":{"bond":{"task":"01a2c270-b540-7099-9a33-f9484268c609"},"by":"deployer","epoch":1},"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:c410e28a3e3d9bcb2d8939a2cdab33d04a6eac3a1dc3b140d339283a26784d9c","hash":"sha256:3c6bdc1e28ce68e4984a2bf5af600770244702dfedc76d2b748079a119121e5d"}
01a2c270-b55a-7298-946e-7adfb61da3b8	3	acme	73	{"tenant":"acme","subject":"01a2c270-b55a-7298-946e-7adfb61da3b8","sequence":3,"at":"2026-12-29T15:34:56.098Z","kind":"policy_applied","by":null,"data":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","forbidden":true,"approvals":0,"rules":["policy.cedar#policy0"],"state":{"lifecycle":"PROPOSED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:3c6bdc1e28ce68e4984a2bf5af600770244702dfedc76d2b748079a119121e5d","hash":"sha256:ab04db3f3d5a62d189603efc5f25321a5f2d05a25390e6397a61fc715f052c91"}
01a2c270-b55a-7298-946e-7adfb61da3b8	4	acme	74	{"tenant":"acme","subject":"01a2c270-b55a-7298-946e-7adfb61da3b8","sequence":4,"at":"2026-12-29T15:34:56.098Z","kind":"denied","by":null,"data":{"code":"POLICY_DENIED","state":{"lifecycle":"DENIED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked"}},"previous":"sha256:ab04db3f3d5a62d189603efc5f25321a5f2d05a25390e6397a61fc715f052c91","hash":"sha256:2ddc1f6eddc30f1d5f441f20a6c0ece188c04eed2ad9d37465509985e046a410"}
01a2c270-b540-7099-9a33-f9484268c609	3	acme	75	{"tenant":"acme","subject":"01a2c270-b540-7099-9a33-f9484268c609","sequence":3,"at":"2026-12-29T15:34:56.109Z","kind":"settled","by":"ops","data":{"status":"canceled","code":"TASK_CANCELED","attempts":1,"charged":{}},"previous":"sha256:e08956436cc5c8fef9f4521d83da0b26c17dd276bfb7fbb7bcbeb1bc1f7ae48e","hash":"sha256:26cf3d29ce960f86231db8ff61a3b51d50251d670e7df6c8cbd0d0af2df613fb"}
01a2c270-b540-7099-9a33-f9492d39d962	2	acme	76	{"tenant":"acme","subject":"01a2c270-b540-7099-9a33-f9492d39d962","sequence":2,"at":"2026-12-29T15:34:56.109Z","kind":"revoked","by":"task:01a2c270-b540-7099-9a33-f9484268c609","data":{},"previous":"sha256:2fdeab391c985402366a50907f58ab31686c067b1c8851630f29dac6e052373a","hash":"sha256:6c69e83e556044c21f74b65f192070fd74589175c45fb21bd33defe08bd1d5d5"}
01a2c270-b578-7334-9afe-2f3dbf05b355	1	acme	77	{"tenant":"acme","subject":"01a2c270-b578-7334-9afe-2f3dbf05b355","sequence":1,"at":"2026-12-29T15:34:56.121Z","kind":"opened","by":"deployer","data":{"participants":["deployer","helper"],"grant":"01a2c270-b578-7334-9afe-2f3ed9b5c427","contract":{"partialSettlement":false,"replayFor":"1m"},"budget":{"frames":100000,"bytes":67108864,"limits":{}}},"previous":null,"hash":"sha256:cac059bb579480351312a0ea879a5eb04d22abe7278560503b4f40f0d47c8b0e"}
01a2c270-b578-7334-9afe-2f3ed9b5c427	1	acme	78	{"tenant":"acme","subject":"01a2c270-b578-7334-9afe-2f3ed9b5c427","sequence":1,"at":"2026-12-29T15:34:56.121Z","kind":"issued","by":"deployer","data":{"holder":"session:01a2c270-b578-7334-9afe-2f3dbf05b355","ancestors":["01a2c270-b1b6-7426-a84a-8d6169c29968"],"terms":{"operations":["billing.refund.v1"],"target":{"charge":"*","connection":"billing"},"allow":{},"compensates":"own","delegable":false,"limits":{}},"expiresAt":"2026-12-29T16:34:56.121Z"},"previous":null,"hash":"sha256:bcfb838bf9c0e67aebe1d5e12a9e302adda9901b7880827d0be0419cebc3bb3d"}
01a2c270-b58a-744f-9b1a-b96ccffc1ea3	1	acme	81	{"tenant":"acme","subject":"01a2c270-b58a-744f-9b1a-b96ccffc1ea3","sequence":1,"at":"2026-12-29T15:34:56.139Z","kind":"issued","by":"ops","data":{"terms":{"agent":"helper","events":["com.example.order.*"],"permitted":{"operations":[],"target":{},"allow":{},"compensates":"own"},"prohibited":[],"rate":{"count":100,"per":"1h"},"notifications":{"count":100,"per":"1h"},"quiet":{"timeZone":"UTC","periods":[]},"budget":{"money":{"cents":50},"compute":{"tokens":1000}},"data":{"fields":["/data/order"],"retention":"1h"},"renewal":{"every":"1h","by":[]},"lifetime":"24h","escalation":{"to":"reviewer","on":[]},"approvals":[],"delegable":false},"grant":"01a2c270-b58a-744f-9b1a-b96dc11f37e7"},"previous":null,"hash":"sha256:46cfe13f5dcea04f78c2d9133fb83fa207bd7b0a8cef11aaa522074da852ab34"}
01a2c270-b58a-744f-9b1a-b96dc11f37e7	1	acme	82	{"tenant":"acme","subject":"01a2c270-b58a-744f-9b1a-b96dc11f37e7","sequence":1,"at":"2026-12-29T15:34:56.139Z","kind":"issued","by":"ops","data":{"holder":"helper","ancestors":[],"terms":{"operations":[],"target":{},"allow":{},"compensates":"own","delegable":false,"limits":{"spend":{"cents":50}}},"expiresAt":"2026-12-30T15:34:56.139Z"},"previous":null,"hash":"sha256:04b264b7e531a939962322482a2ae1aaacb90cb7ced42bbd3236a4fbb25df1cb"}
01a2c270-b58a-744f-9b1a-b96ccffc1ea3	2	acme	83	{"tenant":"acme","subject":"01a2c270-b58a-744f-9b1a-b96ccffc1ea3","sequence":2,"at":"2026-12-29T15:34:56.147Z","kind":"killed","by":"ops","data":{"reason":"ops killed mandate 01a2c270-b58a-744f-9b1a-b96ccffc1ea3: over"},"previous":"sha256:46cfe13f5dcea04f78c2d9133fb83fa207bd7b0a8cef11aaa522074da852ab34","hash":"sha256:653f6886857ff55d5840cded535fd36ea359d1cb483638b6836e554e5f9b123d"}
01a2c270-b58a-744f-9b1a-b96dc11f37e7	2	acme	84	{"tenant":"acme","subject":"01a2c270-b58a-744f-9b1a-b96dc11f37e7","sequence":2,"at":"2026-12-29T15:34:56.147Z","kind":"revoked","by":"ops","data":{},"previous":"sha256:04b264b7e531a939962322482a2ae1aaacb90cb7ced42bbd3236a4fbb25df1cb","hash":"sha256:de10d0fbc0480904e82b111cf11c2ccbf26601fc0d39dd447d14e76407beaaa1"}
01a2c270-b59e-72e1-938b-733406ae763b	1	acme	85	{"tenant":"acme","subject":"01a2c270-b59e-72e1-938b-733406ae763b","sequence":1,"at":"2026-12-29T15:34:56.159Z","kind":"created","by":"ops","data":{"workspace":"desk","owner":"ops","members":["helper"]},"previous":null,"hash":"sha256:b464df1663d1f298cb738ece920c814bbf0d7700505d26fa36fa2fa4f24b72ea"}
01a2c270-b5a4-75b7-9249-909d4046ae44	1	acme	86	{"tenant":"acme","subject":"01a2c270-b5a4-75b7-9249-909d4046ae44","sequence":1,"at":"2026-12-29T15:34:56.165Z","kind":"frozen","by":"ops","data":{"scope":{"agent":"helper"},"reason":"looping"},"previous":null,"hash":"sha256:d09425b87de419cc70df362129e5e15696ceb11bd703a82c3a201292051ab502"}
\.


--
-- Data for Name: grants; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.grants (id, tenant, holder, issuer, standing, ends_at, record) FROM stdin;
01a2c270-b1b7-7357-9364-c85a9151ec50	acme	helper	\N	refunds	9223372036854775807	{"id":"01a2c270-b1b7-7357-9364-c85a9151ec50","tenant":"acme","holder":"helper","issuer":null,"standing":"refunds","ancestors":[],"operations":["billing.refund.v1"],"target":{"charge":"*","connection":"billing"},"allow":{},"compensates":"own","delegable":false,"limits":{},"issuedAt":"2026-12-29T15:34:55.157Z","expiresAt":null,"revocation":null,"usage":{"since":"1970-01-01T00:00:00.000Z","commits":0,"spend":{},"inFlight":0,"unknown":0},"head":{"sequence":1,"hash":"sha256:8c1787c9c989b29a318060cae3186d7f62d2104f901551dfcde5d98c51af892b"}}
01a2c270-b50c-77db-a894-c286ef8ce828	acme	helper	deployer	\N	0	{"id":"01a2c270-b50c-77db-a894-c286ef8ce828","tenant":"acme","holder":"helper","issuer":"deployer","standing":null,"ancestors":["01a2c270-b1b6-7426-a84a-8d6169c29968"],"operations":["billing.refund.v1"],"target":{"charge":"ch_9","connection":"billing"},"allow":{},"compensates":"own","delegable":false,"limits":{"spend":{"cents":1000}},"issuedAt":"2026-12-29T15:34:56.013Z","expiresAt":"2026-12-29T16:34:56.013Z","revocation":{"at":"2026-12-29T15:34:56.024Z","by":"ops"},"usage":{"since":"1970-01-01T00:00:00.000Z","commits":0,"spend":{},"inFlight":0,"unknown":0},"head":{"sequence":2,"hash":"sha256:12ac73de61fdaa34f475f21eb41e27bfbb4f1f950d15dbf2e7be16a06fefe827"}}
01a2c270-b1b6-7426-a84a-8d6169c29968	acme	deployer	\N	refunds	9223372036854775807	{"id":"01a2c270-b1b6-7426-a84a-8d6169c29968","tenant":"acme","holder":"deployer","issuer":null,"standing":"refunds","ancestors":[],"operations":["billing.refund.v1"],"target":{"charge":"*","connection":"billing"},"allow":{},"compensates":"own","delegable":true,"limits":{"spend":{"cents":1000}},"issuedAt":"2026-12-29T15:34:55.157Z","expiresAt":null,"revocation":null,"usage":{"since":"1970-01-01T00:00:00.000Z","commits":4,"spend":{"cents":600},"inFlight":0,"unknown":1},"standingApprovals":[{"id":"01a2c270-b29e-7f56-a50b-8e1082f8d213","reviewed":"01a2c270-b294-72ce-91c1-54d0c65f0554","approver":"reviewer","actor":"deployer","operation":"billing.refund.v1","target":{"charge":"ch_2","connection":"billing"},"endpoint":"http://127.0.0.1:27374/v1","definition":"sha256:a3c0bc4e0f5f0c5dba3a0d3bae949c91c78700dd3216f901e11dfef80507fdf7","inputDigest":"sha256:ef00108be4ddc895a52f1a4c060e3a88f161fc0f3e396ea384ac6c1f2d29c8b4","allow":{},"times":1,"issuedAt":"2026-12-29T15:34:55.429Z","expiresAt":"2026-12-29T16:34:55.429Z","used":0,"revocation":null}],"head":{"sequence":2,"hash":"sha256:b120e0dc648d94c1ec520ec2102844be3d65caa9ca49f830052ad30d9cade909"}}
01a2c270-b540-7099-9a33-f9492d39d962	acme	task:01a2c270-b540-7099-9a33-f9484268c609	deployer	\N	0	{"id":"01a2c270-b540-7099-9a33-f9492d39d962","tenant":"acme","holder":"task:01a2c270-b540-7099-9a33-f9484268c609","owner":"deployer","bond":{"task":"01a2c270-b540-7099-9a33-f9484268c609"},"issuer":"deployer","standing":null,"ancestors":["01a2c270-b1b6-7426-a84a-8d6169c29968"],"operations":["billing.refund.v1"],"target":{"charge":"*","connection":"billing"},"allow":{},"compensates":"own","delegable":false,"limits":{},"issuedAt":"2026-12-29T15:34:56.067Z","expiresAt":"2026-12-30T15:34:56.067Z","revocation":{"at":"2026-12-29T15:34:56.109Z","by":"task:01a2c270-b540-7099-9a33-f9484268c609"},"usage":{"since":"1970-01-01T00:00:00.000Z","commits":0,"spend":{},"inFlight":0,"unknown":0},"head":{"sequence":2,"hash":"sha256:6c69e83e556044c21f74b65f192070fd74589175c45fb21bd33defe08bd1d5d5"}}
01a2c270-b578-7334-9afe-2f3ed9b5c427	acme	session:01a2c270-b578-7334-9afe-2f3dbf05b355	deployer	\N	0	{"id":"01a2c270-b578-7334-9afe-2f3ed9b5c427","tenant":"acme","holder":"session:01a2c270-b578-7334-9afe-2f3dbf05b355","owner":"deployer","bond":{"session":"01a2c270-b578-7334-9afe-2f3dbf05b355"},"issuer":"deployer","standing":null,"ancestors":["01a2c270-b1b6-7426-a84a-8d6169c29968"],"operations":["billing.refund.v1"],"target":{"charge":"*","connection":"billing"},"allow":{},"compensates":"own","delegable":false,"limits":{},"issuedAt":"2026-12-29T15:34:56.121Z","expiresAt":"2026-12-29T16:34:56.121Z","revocation":{"at":"2026-12-29T15:34:56.129Z","by":"session:01a2c270-b578-7334-9afe-2f3dbf05b355"},"usage":{"since":"1970-01-01T00:00:00.000Z","commits":0,"spend":{},"inFlight":0,"unknown":0},"head":{"sequence":2,"hash":"sha256:944a2c575f157013643773e5c6b0dc1b0d01ecd626d3889a71043818e9f20db7"}}
01a2c270-b58a-744f-9b1a-b96dc11f37e7	acme	helper	ops	\N	0	{"id":"01a2c270-b58a-744f-9b1a-b96dc11f37e7","tenant":"acme","holder":"helper","bond":{"mandate":"01a2c270-b58a-744f-9b1a-b96ccffc1ea3"},"issuer":"ops","standing":null,"ancestors":[],"operations":[],"target":{},"allow":{},"compensates":"own","delegable":false,"limits":{"spend":{"cents":50}},"issuedAt":"2026-12-29T15:34:56.139Z","expiresAt":"2026-12-30T15:34:56.139Z","revocation":{"at":"2026-12-29T15:34:56.147Z","by":"ops"},"usage":{"since":"1970-01-01T00:00:00.000Z","commits":0,"spend":{},"inFlight":0,"unknown":0},"head":{"sequence":2,"hash":"sha256:de10d0fbc0480904e82b111cf11c2ccbf26601fc0d39dd447d14e76407beaaa1"}}
\.


--
-- Data for Name: logs; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.logs (tenant, checkpoint) FROM stdin;
acme	onceward/acme/01a2c270-b5c5-74bc-97a1-cb6cd1258e14\n87\nG1CWFaB0YE0QNd+PH+y3aZAQrdD4e4xB+eqiSrAtYuk=\n\n— onceward/acme/01a2c270-b5c5-74bc-97a1-cb6cd1258e14 8S4RYyvuvFferx3AKNSInexEwPQTIPeUCzLZUAhaVxabbaQpc8yoEhVXYGO7hnhO9O7kfNMKSdxvG0AmImK5QU2Jdw8=\n
\.


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.migrations (version) FROM stdin;
1
2
3
4
\.


--
-- Data for Name: operations; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.operations (id, tenant, actor, idempotency_key, enrollment, lifecycle, unsettled_under, next_check_at, call_digest, connection, wrote_at, compensates, fences, unacknowledged, record, waits_for, trace, retained_since) FROM stdin;
01a2c270-b226-74f5-9707-68b4f4a7d58a	acme	deployer	kept	refunds	RESOLVED	\N	\N	sha256:9b678ed7d21d0c384f10df1275ccd9023bbd3c63305402ccf96d1f835c98f3b4	billing	1798558495283	\N	\N	\N	{"id":"01a2c270-b226-74f5-9707-68b4f4a7d58a","version":1,"traceId":"01a2c270-b22d-74d3-9b37-7666283d76b2","tenant":"acme","actor":"deployer","actorOwner":"ops","operation":"billing.refund.v1","target":{"charge":"ch_1","connection":"billing"},"connection":"billing","input":{"amount":10},"grantRef":"01a2c270-b1b6-7426-a84a-8d6169c29968","idempotencyKey":"kept","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:fa4bf6f4b3cbd46a83091b7bfdfe845b03a4d138080a8733127dc0e72539c48f","lifecycle":"RESOLVED","commit":"committed","observation":"not_applicable","reservation":"consumed","integrity":"unchecked","reason":null,"result":null,"resultDigest":"sha256:988b9b1f1b8e6e6e78db819b12558279068fa58e1e6311e786c42c18203b4848","resultExpiresAt":"2026-12-30T15:34:55.305Z","waiting":null,"chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":10},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":null,"approvals":0,"rules":[]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":{"slot":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_1\\"}","baseline":{},"change":{"before":null,"after":null},"endpoint":"http://127.0.0.1:27374/v1","request":{"method":"POST","url":"http://127.0.0.1:27374/v1/refunds","headers":{"content-type":"application/x-www-form-urlencoded"},"body":"amount=10&charge=ch_1&metadata%5Breference%5D=01a2c270-b226-74f5-9707-68b4f4a7d58a"}},"commandHash":"sha256:1256ca79f72486daa6282d62de86cc53367d306d0741b05963278f7e7155b5bf","dispatchHash":"sha256:07f6b4382f36ee15b183d61a64dd3e01c5ed106712ac7014fc6c3d0ba0734c0b","review":{"required":0,"approvers":null,"rejection":null},"approvals":[],"attempts":[{"id":"01a2c270-b22f-7048-933f-d3034beedb31","claimedAt":"2026-12-29T15:34:55.283Z","leaseExpiresAt":"2026-12-29T15:35:07.283Z","guards":{},"request":"{\\"method\\":\\"POST\\",\\"url\\":\\"http://127.0.0.1:27374/v1/refunds\\",\\"headers\\":{\\"content-type\\":\\"application/x-www-form-urlencoded\\"},\\"body\\":\\"amount=10&charge=ch_1&metadata%5Breference%5D=01a2c270-b226-74f5-9707-68b4f4a7d58a\\"}","requestDigest":"sha256:b5042ebf63a564d7715f763375e6d1ac7450aa70236928f42c4f4b2de29666fb","reply":{"verdict":"committed","value":null,"integrity":"unchecked","evidence":{"from":"request","status":201}},"history":null}],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T15:34:55.283Z","updatedAt":"2026-12-29T15:34:55.305Z","expiresAt":"2026-12-29T16:34:55.283Z","settledAt":"2026-12-29T15:34:55.305Z","restoredAt":null,"nextCheckAt":null,"head":{"sequence":6,"hash":"sha256:947091aa895d05ac8c629901354982896b4591f843aedffc73a04fe7059c1f68"}}	\N	01a2c270-b22d-74d3-9b37-7666283d76b2	1798559095305
01a2c270-b294-72ce-91c1-54d0c65f0554	acme	deployer	f70fcec70837abbe4c7f16fb505be8c5	refunds	RESOLVED	\N	\N	sha256:dfc43bc85bb74cec239964f3d5a938f78e75de667e8fb180b11d7c82e9197ef8	billing	1798558495464	\N	\N	\N	{"id":"01a2c270-b294-72ce-91c1-54d0c65f0554","version":1,"traceId":"01a2c270-b297-7230-a36a-07e5e7da00d0","tenant":"acme","actor":"deployer","actorOwner":"ops","operation":"billing.refund.v1","target":{"charge":"ch_2","connection":"billing"},"connection":"billing","input":{"amount":500},"grantRef":"01a2c270-b1b6-7426-a84a-8d6169c29968","idempotencyKey":"f70fcec70837abbe4c7f16fb505be8c5","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:d3c733ff324aa47d5f6324b6bf3e0217d168cbb147c6c3999f002176581c49ce","lifecycle":"RESOLVED","commit":"committed","observation":"not_applicable","reservation":"consumed","integrity":"unchecked","reason":null,"result":null,"resultDigest":"sha256:ea4650158f3ee2af1eb6054f70a74f06be64c826c3792d4b29a7e74976dcacc6","resultExpiresAt":"2026-12-30T15:34:55.483Z","waiting":null,"chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":500},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":null,"approvals":0,"rules":[]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":{"slot":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_2\\"}","baseline":{},"change":{"before":null,"after":null},"endpoint":"http://127.0.0.1:27374/v1","request":{"method":"POST","url":"http://127.0.0.1:27374/v1/refunds","headers":{"content-type":"application/x-www-form-urlencoded"},"body":"amount=500&charge=ch_2&metadata%5Breference%5D=01a2c270-b294-72ce-91c1-54d0c65f0554"}},"commandHash":"sha256:501be896c0f373dba07b64e567770b047bd8174475b441bd78df65c83932981b","dispatchHash":"sha256:2cf8e75e83f46946ce0730f98bea119e96e3f8b2e643d7e3b9203cf486e21b50","review":{"required":1,"approvers":null,"rejection":null},"approvals":[{"approver":"reviewer","at":"2026-12-29T15:34:55.429Z","version":1,"commandHash":"sha256:501be896c0f373dba07b64e567770b047bd8174475b441bd78df65c83932981b","dispatchHash":"sha256:2cf8e75e83f46946ce0730f98bea119e96e3f8b2e643d7e3b9203cf486e21b50"}],"attempts":[{"id":"01a2c270-b2e5-71db-9a81-c38849e18ac7","claimedAt":"2026-12-29T15:34:55.464Z","leaseExpiresAt":"2026-12-29T15:35:07.464Z","guards":{},"request":"{\\"method\\":\\"POST\\",\\"url\\":\\"http://127.0.0.1:27374/v1/refunds\\",\\"headers\\":{\\"content-type\\":\\"application/x-www-form-urlencoded\\"},\\"body\\":\\"amount=500&charge=ch_2&metadata%5Breference%5D=01a2c270-b294-72ce-91c1-54d0c65f0554\\"}","requestDigest":"sha256:3331d2c9b5107aea1f254787b793563870e24ef73d55670c8722ebd5a46ec39a","reply":{"verdict":"committed","value":null,"integrity":"unchecked","evidence":{"from":"request","status":201}},"history":null}],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T15:34:55.390Z","updatedAt":"2026-12-29T15:34:55.483Z","expiresAt":"2026-12-29T16:34:55.390Z","settledAt":"2026-12-29T15:34:55.483Z","restoredAt":null,"nextCheckAt":null,"head":{"sequence":8,"hash":"sha256:d25ee740d26b74c4a46fdf78156d4b54acd877cdb0d9895b7703eb1b2a73a4e9"}}	\N	01a2c270-b297-7230-a36a-07e5e7da00d0	1798559095483
01a2c270-b343-770b-b4a8-a580dfbe7f69	acme	deployer	e8577e1186b51207f59966939f8c4ea5	refunds	DENIED	\N	\N	sha256:f6f66c3eb9651645bf3486426e906ed55fdf4b6a8b5ad1b292373d9526e9e4e4	billing	\N	\N	\N	\N	{"id":"01a2c270-b343-770b-b4a8-a580dfbe7f69","version":1,"traceId":"01a2c270-b346-77a4-8cc7-4a6fc07dfbdc","tenant":"acme","actor":"deployer","actorOwner":"ops","operation":"billing.refund.v1","target":{"charge":"ch_3","connection":"billing"},"connection":"billing","input":{"amount":200},"grantRef":"01a2c270-b1b6-7426-a84a-8d6169c29968","idempotencyKey":"e8577e1186b51207f59966939f8c4ea5","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:956a4658d83d7b06cec436b68d0c3dc4400b0be7d39af71e2d0fc7c7ddfea1dc","lifecycle":"DENIED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked","reason":{"code":"REVIEW_REJECTED","message":"reviewer rejected it: zu groß"},"result":null,"resultDigest":null,"resultExpiresAt":null,"waiting":null,"chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":200},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":null,"approvals":0,"rules":[]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":{"slot":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_3\\"}","baseline":{},"change":{"before":null,"after":null},"endpoint":"http://127.0.0.1:27374/v1","request":{"method":"POST","url":"http://127.0.0.1:27374/v1/refunds","headers":{"content-type":"application/x-www-form-urlencoded"},"body":"amount=200&charge=ch_3&metadata%5Breference%5D=01a2c270-b343-770b-b4a8-a580dfbe7f69"}},"commandHash":"sha256:68f1cd6e5c0f6f58239f85dc683470910256e79f98e3e854cd3f60958d89ef50","dispatchHash":"sha256:7d30212cada67090ddf1ad5c671540b9c71ece421a2320ff07080a65dca2d1d1","review":{"required":1,"approvers":null,"rejection":{"by":"reviewer","at":"2026-12-29T15:34:55.592Z","reason":"zu groß"}},"approvals":[],"attempts":[],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T15:34:55.561Z","updatedAt":"2026-12-29T15:34:55.592Z","expiresAt":"2026-12-29T16:34:55.561Z","settledAt":"2026-12-29T15:34:55.592Z","restoredAt":null,"nextCheckAt":null,"head":{"sequence":5,"hash":"sha256:1f0972304ad2a01142e2acdea14334b16a8483d82480f4abc61b114fef8c1c3d"}}	\N	01a2c270-b346-77a4-8cc7-4a6fc07dfbdc	1798559095592
01a2c270-b376-70e4-a78e-e0e76247aa59	acme	deployer	2af271d015c37b8f186e3dd0eb780f2a	refunds	AWAITING_APPROVAL	01a2c270-b1b6-7426-a84a-8d6169c29968	1798562095613	sha256:eb6ae42228903679a730b1c15fe0c26876e4e7ac0cb75540dc087ec340c4f58f	billing	\N	\N	\N	\N	{"id":"01a2c270-b376-70e4-a78e-e0e76247aa59","version":1,"traceId":"01a2c270-b379-7286-ba7f-c99d571a8e37","tenant":"acme","actor":"deployer","actorOwner":"ops","operation":"billing.refund.v1","target":{"charge":"ch_3","connection":"billing"},"connection":"billing","input":{"amount":201},"grantRef":"01a2c270-b1b6-7426-a84a-8d6169c29968","idempotencyKey":"2af271d015c37b8f186e3dd0eb780f2a","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:51a6647fca2916f2db0d23d446b7c2cd1745aec68ec94c0e42fec2d4cc295c10","lifecycle":"AWAITING_APPROVAL","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked","reason":null,"result":null,"resultDigest":null,"resultExpiresAt":null,"waiting":null,"chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":201},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":null,"approvals":0,"rules":[]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":{"slot":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_3\\"}","baseline":{},"change":{"before":null,"after":null},"endpoint":"http://127.0.0.1:27374/v1","request":{"method":"POST","url":"http://127.0.0.1:27374/v1/refunds","headers":{"content-type":"application/x-www-form-urlencoded"},"body":"amount=201&charge=ch_3&metadata%5Breference%5D=01a2c270-b376-70e4-a78e-e0e76247aa59"}},"commandHash":"sha256:b6db07501849acff2ae25c6e512540acb9bea73fffc9100a98be2c6e6e3973c8","dispatchHash":"sha256:70ba77eeb7a531d64ebc29ac623c661c3433e5e0a047e4134201315dd9d6cc47","review":{"required":1,"approvers":null,"rejection":null},"approvals":[],"attempts":[],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T15:34:55.613Z","updatedAt":"2026-12-29T15:34:55.613Z","expiresAt":"2026-12-29T16:34:55.613Z","settledAt":null,"restoredAt":null,"nextCheckAt":"2026-12-29T16:34:55.613Z","head":{"sequence":4,"hash":"sha256:80c5cd11a3fcfa8ae8414cbe00055bdc1ec5c865e8b6cc670f26d400d13b7790"}}	\N	01a2c270-b379-7286-ba7f-c99d571a8e37	\N
01a2c270-b38e-76cb-b2f9-456355c13038	acme	deployer	f7844fd038081f8e01314d50d45e1325	refunds	DENIED	\N	\N	sha256:52e63448d00bfb9da473dc0e5813446c0f294138d4fe3b5c4e3d92c493df60ba	billing	\N	\N	\N	\N	{"id":"01a2c270-b38e-76cb-b2f9-456355c13038","version":1,"traceId":"01a2c270-b390-755e-bd89-96d469bfe089","tenant":"acme","actor":"deployer","actorOwner":"ops","operation":"billing.refund.v1","target":{"charge":"ch_3","connection":"billing"},"connection":"billing","input":{"amount":13},"grantRef":"01a2c270-b1b6-7426-a84a-8d6169c29968","idempotencyKey":"f7844fd038081f8e01314d50d45e1325","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:fe7d719dc48f7504081390e91f5de2108411ce5ee1f9a2e7d9ebaad2ec9f00e5","lifecycle":"DENIED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked","reason":{"code":"POLICY_DENIED","message":"policy rule policy.cedar#policy0 forbids this for deployer"},"result":null,"resultDigest":null,"resultExpiresAt":null,"waiting":null,"chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":13},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":"policy rule policy.cedar#policy0 forbids this for deployer","approvals":0,"rules":["policy.cedar#policy0"]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":null,"commandHash":null,"dispatchHash":null,"review":{"required":0,"approvers":null,"rejection":null},"approvals":[],"attempts":[],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T15:34:55.635Z","updatedAt":"2026-12-29T15:34:55.635Z","expiresAt":"2026-12-29T16:34:55.635Z","settledAt":"2026-12-29T15:34:55.635Z","restoredAt":null,"nextCheckAt":null,"head":{"sequence":3,"hash":"sha256:41a5610430613ad6301a53f51a1c8913ab78332392519d7b0bedaabed89548ac"}}	\N	01a2c270-b390-755e-bd89-96d469bfe089	1798559095635
01a2c270-b3a6-732e-8597-982c42a95161	acme	deployer	aad08b6f0683ee03eda9862d07be4209	refunds	RESOLVED	\N	\N	sha256:52ab1623481cb843b65eaeea334af4d54db32b3895da231861199a66cd71fce6	billing	\N	\N	\N	\N	{"id":"01a2c270-b3a6-732e-8597-982c42a95161","version":1,"traceId":"01a2c270-b3a9-7081-8516-864642786760","tenant":"acme","actor":"deployer","actorOwner":"ops","operation":"billing.refund.v1","target":{"charge":"ch_3","connection":"billing"},"connection":"billing","input":{"amount":1},"grantRef":"01a2c270-b1b6-7426-a84a-8d6169c29968","idempotencyKey":"aad08b6f0683ee03eda9862d07be4209","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:159eccd8397c0d8f03c3017117b3f33a44ee686e63c4f86fda05cd17d1f82daf","lifecycle":"RESOLVED","commit":"rejected","observation":"not_applicable","reservation":"released","integrity":"unchecked","reason":{"code":"TARGET_REFUSED","message":"the API's 400 to the request shows that it was refused"},"result":null,"resultDigest":"sha256:91d752b8c99c98e6e468c234b761314975bd6d4d9462669de643b4154a1eecee","resultExpiresAt":"2026-12-30T15:34:55.675Z","waiting":null,"chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":1},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":null,"approvals":0,"rules":[]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":{"slot":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_3\\"}","baseline":{},"change":{"before":null,"after":null},"endpoint":"http://127.0.0.1:27374/v1","request":{"method":"POST","url":"http://127.0.0.1:27374/v1/refunds","headers":{"content-type":"application/x-www-form-urlencoded"},"body":"amount=1&charge=ch_3&metadata%5Breference%5D=01a2c270-b3a6-732e-8597-982c42a95161"}},"commandHash":"sha256:72d7e86645a15981b5c9a13f0fa729c005e4c36a80a9bbfbcdf3717413eeda91","dispatchHash":"sha256:6c6dca678082e0b6c540949aeb06cd06382de88f6382b5ff9291777834dcf768","review":{"required":0,"approvers":null,"rejection":null},"approvals":[],"attempts":[{"id":"01a2c270-b3ab-75a3-835d-9e3621973f91","claimedAt":"2026-12-29T15:34:55.661Z","leaseExpiresAt":"2026-12-29T15:35:07.661Z","guards":{},"request":"{\\"method\\":\\"POST\\",\\"url\\":\\"http://127.0.0.1:27374/v1/refunds\\",\\"headers\\":{\\"content-type\\":\\"application/x-www-form-urlencoded\\"},\\"body\\":\\"amount=1&charge=ch_3&metadata%5Breference%5D=01a2c270-b3a6-732e-8597-982c42a95161\\"}","requestDigest":"sha256:207874bdb85d9a3190099e17dc37e92216bf517d7886a46ea869df01a3577d32","reply":{"verdict":"rejected","reason":{"code":"TARGET_REFUSED","message":"the API's 400 to the request shows that it was refused"},"evidence":{"from":"request","status":400}},"history":null}],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T15:34:55.661Z","updatedAt":"2026-12-29T15:34:55.675Z","expiresAt":"2026-12-29T16:34:55.661Z","settledAt":"2026-12-29T15:34:55.675Z","restoredAt":null,"nextCheckAt":null,"head":{"sequence":6,"hash":"sha256:403541086eec5b7feaeddf42550271293c207a56fbf0e6bb951a947f75747821"}}	\N	01a2c270-b3a9-7081-8516-864642786760	1798559095675
01a2c270-b4a1-7677-bc91-22c4a5024c0a	acme	firefighter	8fa3f49e4786e401ead7e72e5f829d22	refunds	RESOLVED	\N	\N	sha256:65c0b2eb386d409aa13bf96f6c1a8a3ee49fc4a3a7d80f341cfe9e2297b88e7f	billing	1798558495909	\N	\N	\N	{"id":"01a2c270-b4a1-7677-bc91-22c4a5024c0a","version":1,"traceId":"01a2c270-b4a3-73b3-80c3-a9b29778448f","tenant":"acme","actor":"firefighter","actorOwner":null,"operation":"billing.refund.v1","target":{"charge":"ch_4","connection":"billing"},"connection":"billing","input":{"amount":7},"grantRef":null,"idempotencyKey":"8fa3f49e4786e401ead7e72e5f829d22","compensates":null,"fences":null,"breakGlass":{"reason":"now","review":{"by":"ops","at":"2026-12-29T15:34:55.993Z","reason":"fine"}},"requestDigest":"sha256:a254a11e28407b798620c4468356ce2c59da584c57e684bf3078ae1f79bbe134","lifecycle":"RESOLVED","commit":"committed","observation":"not_applicable","reservation":"consumed","integrity":"unchecked","reason":null,"result":null,"resultDigest":"sha256:393d39d535b033be4cef65e55011359df0f54652e8f9494f8038eac634298fe3","resultExpiresAt":"2026-12-30T15:34:55.921Z","waiting":null,"chain":[],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":7},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":null,"approvals":0,"rules":[]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":{"slot":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_4\\"}","baseline":{},"change":{"before":null,"after":null},"endpoint":"http://127.0.0.1:27374/v1","request":{"method":"POST","url":"http://127.0.0.1:27374/v1/refunds","headers":{"content-type":"application/x-www-form-urlencoded"},"body":"amount=7&charge=ch_4&metadata%5Breference%5D=01a2c270-b4a1-7677-bc91-22c4a5024c0a"}},"commandHash":"sha256:3171773609753ed192127f465db7e44c54c55620bd76444bff7cf9c14f217d70","dispatchHash":"sha256:0abecb46bb014079f2d541964be01721a5c1cd4115f6b1f3d0c9975df0bc8c62","review":{"required":0,"approvers":null,"rejection":null},"approvals":[],"attempts":[{"id":"01a2c270-b4a4-7603-94cd-92ee0c701838","claimedAt":"2026-12-29T15:34:55.909Z","leaseExpiresAt":"2026-12-29T15:35:07.909Z","guards":{},"request":"{\\"method\\":\\"POST\\",\\"url\\":\\"http://127.0.0.1:27374/v1/refunds\\",\\"headers\\":{\\"content-type\\":\\"application/x-www-form-urlencoded\\"},\\"body\\":\\"amount=7&charge=ch_4&metadata%5Breference%5D=01a2c270-b4a1-7677-bc91-22c4a5024c0a\\"}","requestDigest":"sha256:774d6d295c624c53fa9c616c2b35ce3019617001a8053646ad436ccddaf46be9","reply":{"verdict":"committed","value":null,"integrity":"unchecked","evidence":{"from":"request","status":201}},"history":null}],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T15:34:55.909Z","updatedAt":"2026-12-29T15:34:55.993Z","expiresAt":"2026-12-29T15:36:55.909Z","settledAt":"2026-12-29T15:34:55.921Z","restoredAt":null,"nextCheckAt":null,"head":{"sequence":9,"hash":"sha256:e809e0e5c5d75dde53a0f30d755d3a97dbc72d890bfef9ca769109bb27097c8c"}}	\N	01a2c270-b4a3-73b3-80c3-a9b29778448f	1798559095921
01a2c270-b428-75cf-8120-f7ead37189a2	acme	deployer	ee6e948ba45b351be68f7e3f838d0027	refunds	UNKNOWN	01a2c270-b1b6-7426-a84a-8d6169c29968	1798558496329	sha256:b0096d0af40d402331091be03515415035d3120bbc2def53cbd7505a91ebed5c	billing	1798558495793	\N	\N	\N	{"id":"01a2c270-b428-75cf-8120-f7ead37189a2","version":1,"traceId":"01a2c270-b42a-7709-b3f9-d7aea5fc89e0","tenant":"acme","actor":"deployer","actorOwner":"ops","operation":"billing.refund.v1","target":{"charge":"ch_released","connection":"billing"},"connection":"billing","input":{"amount":50},"grantRef":"01a2c270-b1b6-7426-a84a-8d6169c29968","idempotencyKey":"ee6e948ba45b351be68f7e3f838d0027","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:040a5acea519a9ba653c5c9b32e1e431114cce3958db8b30cceffdd306bcbd1b","lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked","reason":{"code":"REPLY_LOST","message":"the connection ended before the whole reply: connection closed before message completed; no lookup is declared that could settle it"},"result":null,"resultDigest":null,"resultExpiresAt":null,"waiting":null,"chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":50},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":null,"approvals":0,"rules":[]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":{"slot":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_released\\"}","baseline":{},"change":{"before":null,"after":null},"endpoint":"http://127.0.0.1:27374/v1","request":{"method":"POST","url":"http://127.0.0.1:27374/v1/refunds","headers":{"content-type":"application/x-www-form-urlencoded"},"body":"amount=50&charge=ch_released&metadata%5Breference%5D=01a2c270-b428-75cf-8120-f7ead37189a2"}},"commandHash":"sha256:329d21b064d744032724055693488ebf7975c11d021bbdec8166a5b542aa9176","dispatchHash":"sha256:7c2fa516af5b931f8c45670da34a7a3987b609dcef10da4e0c8c043666080c02","review":{"required":0,"approvers":null,"rejection":null},"approvals":[],"attempts":[{"id":"01a2c270-b42e-715e-98d6-0926dc5e4235","claimedAt":"2026-12-29T15:34:55.793Z","leaseExpiresAt":"2026-12-29T15:35:07.793Z","guards":{},"request":"{\\"method\\":\\"POST\\",\\"url\\":\\"http://127.0.0.1:27374/v1/refunds\\",\\"headers\\":{\\"content-type\\":\\"application/x-www-form-urlencoded\\"},\\"body\\":\\"amount=50&charge=ch_released&metadata%5Breference%5D=01a2c270-b428-75cf-8120-f7ead37189a2\\"}","requestDigest":"sha256:34bd30905ee9af4349f48411b2ccbbedd9a70eab6a72830cdbacdcfc4f38b1fd","reply":{"verdict":"unknown","reason":{"code":"REPLY_LOST","message":"the connection ended before the whole reply: connection closed before message completed"},"evidence":null},"history":{"verdict":"unknown","reason":{"code":"REPLY_LOST","message":"the connection ended before the whole reply: connection closed before message completed; no lookup is declared that could settle it"},"evidence":null}}],"observations":[],"release":[{"by":"ops","at":"2026-12-29T15:34:55.877Z","reason":"checked"},{"by":"second-ops","at":"2026-12-29T15:34:55.892Z","reason":"checked"}],"vacated":{"at":"2026-12-29T15:34:55.892Z","fence":null},"createdAt":"2026-12-29T15:34:55.793Z","updatedAt":"2026-12-29T15:34:55.892Z","expiresAt":"2026-12-29T16:34:55.793Z","settledAt":null,"restoredAt":null,"nextCheckAt":"2026-12-29T15:34:56.329Z","head":{"sequence":10,"hash":"sha256:9f034442d7a4ca15a69f0ec2141125683a82e0b87ab2451bdd12d4caa84cb81f"}}	\N	01a2c270-b42a-7709-b3f9-d7aea5fc89e0	\N
01a2c270-b55a-7298-946e-7adfb61da3b8	acme	task:01a2c270-b540-7099-9a33-f9484268c609	12c59314414ce66a3cbbe8eed4600b0c	refunds	DENIED	\N	\N	sha256:c4d7952e38f4555abc2f1c59420468846717d71710debace7e81dcf9f8a87765	billing	\N	\N	\N	\N	{"id":"01a2c270-b55a-7298-946e-7adfb61da3b8","version":1,"traceId":"01a2c270-b540-7099-9a33-f9484268c609","tenant":"acme","actor":"task:01a2c270-b540-7099-9a33-f9484268c609","actorOwner":"ops","under":{"bond":{"task":"01a2c270-b540-7099-9a33-f9484268c609"},"by":"deployer","epoch":1},"operation":"billing.refund.v1","target":{"charge":"ch_6","connection":"billing"},"connection":"billing","input":{"amount":13},"grantRef":"01a2c270-b540-7099-9a33-f9492d39d962","idempotencyKey":"12c59314414ce66a3cbbe8eed4600b0c","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:dcd4dad1ecb37996b8a23256a0c65c9c81b549947666d1d65f3cb882851e9ade","lifecycle":"DENIED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked","reason":{"code":"POLICY_DENIED","message":"policy rule policy.cedar#policy0 forbids this for deployer"},"result":null,"resultDigest":null,"resultExpiresAt":null,"waiting":null,"chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"},{"grant":"01a2c270-b540-7099-9a33-f9492d39d962","holder":"task:01a2c270-b540-7099-9a33-f9484268c609","bond":{"task":"01a2c270-b540-7099-9a33-f9484268c609"}}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":13},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":"policy rule policy.cedar#policy0 forbids this for deployer","approvals":0,"rules":["policy.cedar#policy0"]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":null,"commandHash":null,"dispatchHash":null,"review":{"required":0,"approvers":null,"rejection":null},"approvals":[],"attempts":[],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T15:34:56.098Z","updatedAt":"2026-12-29T15:34:56.098Z","expiresAt":"2026-12-29T16:34:56.098Z","settledAt":"2026-12-29T15:34:56.098Z","restoredAt":null,"nextCheckAt":null,"head":{"sequence":4,"hash":"sha256:2ddc1f6eddc30f1d5f441f20a6c0ece188c04eed2ad9d37465509985e046a410"}}	\N	01a2c270-b540-7099-9a33-f9484268c609	1798559096098
01a2c270-b52a-751b-879c-eaa81d38e90c	acme	deployer	9cc9c7122d8ac3b692d32c79219d8d21	refunds	ADMITTED	01a2c270-b1b6-7426-a84a-8d6169c29968	1798559396048	sha256:11064659c31bf264eb95132d33756288db21f72f0fccab81133842c8c214fa8c	billing	\N	\N	\N	\N	{"id":"01a2c270-b52a-751b-879c-eaa81d38e90c","version":1,"traceId":"01a2c270-b52c-73ae-9767-f0c899de06b8","tenant":"acme","actor":"deployer","actorOwner":"ops","operation":"billing.refund.v1","target":{"charge":"ch_6","connection":"billing"},"connection":"billing","input":{"amount":1},"grantRef":"01a2c270-b1b6-7426-a84a-8d6169c29968","idempotencyKey":"9cc9c7122d8ac3b692d32c79219d8d21","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:ffb8d24d0a4164ff6a4a92a4b3c7427f92192e599285948493bae77d16ad56ef","lifecycle":"ADMITTED","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked","reason":null,"result":null,"resultDigest":null,"resultExpiresAt":null,"waiting":null,"chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":1},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":null,"approvals":0,"rules":[]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":{"slot":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_6\\"}","baseline":{},"change":{"before":null,"after":null},"endpoint":"http://127.0.0.1:27374/v1","request":{"method":"POST","url":"http://127.0.0.1:27374/v1/refunds","headers":{"content-type":"application/x-www-form-urlencoded"},"body":"amount=1&charge=ch_6&metadata%5Breference%5D=01a2c270-b52a-751b-879c-eaa81d38e90c"}},"commandHash":"sha256:f16cdff0f884f2c2b961daf1a23b07c5e83347d48d57d587b5784aa152df0b57","dispatchHash":"sha256:863cdb31e8c5c388cd03db90a86fd85f64756af037476b8b025add387ff04b04","review":{"required":0,"approvers":null,"rejection":null},"approvals":[],"staging":{"ttl":"15m","commitBy":"2026-12-29T15:49:56.048Z","committedAt":null},"attempts":[],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T15:34:56.048Z","updatedAt":"2026-12-29T15:34:56.048Z","expiresAt":"2026-12-29T16:34:56.048Z","settledAt":null,"restoredAt":null,"nextCheckAt":"2026-12-29T15:49:56.048Z","head":{"sequence":5,"hash":"sha256:7d2857f89fbf204f872f7dec11bf5a464fe8995ee6043457c207b4bcabd41a6c"}}	\N	01a2c270-b52c-73ae-9767-f0c899de06b8	\N
01a2c270-b408-7118-909a-f475e3d9efd0	acme	deployer	b44357e27bdbbba372ebb91773a285ec	refunds	UNKNOWN	01a2c270-b1b6-7426-a84a-8d6169c29968	1798558496556	sha256:5fd80db91fbb5428d407a74222d66c88414cf7b690360510b81b3b4d8d2c39c1	billing	1798558495759	\N	\N	\N	{"id":"01a2c270-b408-7118-909a-f475e3d9efd0","version":1,"traceId":"01a2c270-b40c-7329-8a93-68ecc07c5247","tenant":"acme","actor":"deployer","actorOwner":"ops","operation":"billing.refund.v1","target":{"charge":"ch_held","connection":"billing"},"connection":"billing","input":{"amount":40},"grantRef":"01a2c270-b1b6-7426-a84a-8d6169c29968","idempotencyKey":"b44357e27bdbbba372ebb91773a285ec","compensates":null,"fences":null,"breakGlass":null,"requestDigest":"sha256:d101b64933e875ad65d6eefec3b6346997047c70e9735826748504420cfdafc0","lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked","reason":{"code":"REPLY_LOST","message":"the connection ended before the whole reply: connection closed before message completed; no lookup is declared that could settle it"},"result":null,"resultDigest":null,"resultExpiresAt":null,"waiting":null,"chain":[{"grant":"01a2c270-b1b6-7426-a84a-8d6169c29968","holder":"deployer"}],"enrollment":{"name":"refunds","owner":"ops","assumptions":[],"spends":{"cents":40},"observeFor":"1h","repeatWindow":"10m"},"policy":{"snapshot":"sha256:94b805bc3f3c278b4f01b2242e3bb4b8e99cac59ef496e4fe59cdc29f94153e2","refusal":null,"approvals":0,"rules":[]},"behavior":{"effect":"acts","observed":false,"resendWithin":null},"assurance":{"nativeIdentity":null,"precondition":null,"reconciliation":null,"fence":null,"compensationRestores":null,"compensationLeaves":null},"command":{"slot":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_held\\"}","baseline":{},"change":{"before":null,"after":null},"endpoint":"http://127.0.0.1:27374/v1","request":{"method":"POST","url":"http://127.0.0.1:27374/v1/refunds","headers":{"content-type":"application/x-www-form-urlencoded"},"body":"amount=40&charge=ch_held&metadata%5Breference%5D=01a2c270-b408-7118-909a-f475e3d9efd0"}},"commandHash":"sha256:509490b086919adc806742ce3fe5abb0a494145eb0c5cb766937c32e677f3764","dispatchHash":"sha256:4d52a624acdbb5077ed0d57d07286f27fa064cbda32779dacf408879a726174e","review":{"required":0,"approvers":null,"rejection":null},"approvals":[],"attempts":[{"id":"01a2c270-b40e-777a-b904-fbaa29b90ebe","claimedAt":"2026-12-29T15:34:55.759Z","leaseExpiresAt":"2026-12-29T15:35:07.759Z","guards":{},"request":"{\\"method\\":\\"POST\\",\\"url\\":\\"http://127.0.0.1:27374/v1/refunds\\",\\"headers\\":{\\"content-type\\":\\"application/x-www-form-urlencoded\\"},\\"body\\":\\"amount=40&charge=ch_held&metadata%5Breference%5D=01a2c270-b408-7118-909a-f475e3d9efd0\\"}","requestDigest":"sha256:ab980851bd36cfe07ce0ec077d15da27d6051f02d870b5b694679d1d9b5fcc85","reply":{"verdict":"unknown","reason":{"code":"REPLY_LOST","message":"the connection ended before the whole reply: connection closed before message completed"},"evidence":null},"history":{"verdict":"unknown","reason":{"code":"REPLY_LOST","message":"the connection ended before the whole reply: connection closed before message completed; no lookup is declared that could settle it"},"evidence":null}}],"observations":[],"release":[],"vacated":null,"createdAt":"2026-12-29T15:34:55.759Z","updatedAt":"2026-12-29T15:34:55.785Z","expiresAt":"2026-12-29T16:34:55.759Z","settledAt":null,"restoredAt":null,"nextCheckAt":"2026-12-29T15:34:56.556Z","head":{"sequence":7,"hash":"sha256:587c811209370aae13933f58620d68f7605bcf2c595db18a01784ef0fa1834b4"}}	\N	01a2c270-b40c-7329-8a93-68ecc07c5247	\N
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
Notice	acme	team 01a2c270-b294-72ce-91c1-54d0c65f0554	outbox/team	\N	1798818595390	1798559395390	\N	{"Notice":{"tenant":"acme","channel":"team","topic":"reminder","cause":"sha256:4be595fb47b3679240ca5f25ada87c3f86fc1a129626347cf3d4c52ebaffa8b8","since":"2026-12-29T15:34:55.390Z","at":"2026-12-29T15:49:55.390Z","about":{"operation":{"id":"01a2c270-b294-72ce-91c1-54d0c65f0554","version":1,"operation":"billing.refund.v1","actor":"deployer","actorOwner":"ops","enrollment":"refunds","owner":"ops","target":{"charge":"ch_2","connection":"billing"},"input":{"amount":500},"change":null,"lifecycle":"AWAITING_APPROVAL","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked","reason":null,"approvalsRequired":1,"expiresAt":"2026-12-29T16:34:55.390Z","breakGlass":null}},"readyAt":"2026-12-29T15:49:55.390Z","tries":0}}
SignIn	acme	sha256:a75bbeabc16f8ea29a2f13b535381c621e69db420ebe58294a6997ae440fddca	\N	\N	1798587295548	\N	\N	{"SignIn":{"tenant":"acme","key":"sha256:a75bbeabc16f8ea29a2f13b535381c621e69db420ebe58294a6997ae440fddca","name":"ops","basis":"sha256:a88bf55e770e960e662516004e37dcbe8d24c89470277b3ffe6d999f5f2be93e","expiresAt":"2026-12-29T23:34:55.548Z"}}
Notice	acme	team 01a2c270-b343-770b-b4a8-a580dfbe7f69	outbox/team	\N	1798818595561	1798559395561	\N	{"Notice":{"tenant":"acme","channel":"team","topic":"reminder","cause":"sha256:e9f7061a4539cf94ac2b5d5de4725820e115ccd0d98869da49d1ca7749826da6","since":"2026-12-29T15:34:55.561Z","at":"2026-12-29T15:49:55.561Z","about":{"operation":{"id":"01a2c270-b343-770b-b4a8-a580dfbe7f69","version":1,"operation":"billing.refund.v1","actor":"deployer","actorOwner":"ops","enrollment":"refunds","owner":"ops","target":{"charge":"ch_3","connection":"billing"},"input":{"amount":200},"change":null,"lifecycle":"AWAITING_APPROVAL","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked","reason":null,"approvalsRequired":1,"expiresAt":"2026-12-29T16:34:55.561Z","breakGlass":null}},"readyAt":"2026-12-29T15:49:55.561Z","tries":0}}
Notice	acme	team 01a2c270-b376-70e4-a78e-e0e76247aa59	outbox/team	\N	1798818595613	1798559395613	\N	{"Notice":{"tenant":"acme","channel":"team","topic":"reminder","cause":"sha256:80c5cd11a3fcfa8ae8414cbe00055bdc1ec5c865e8b6cc670f26d400d13b7790","since":"2026-12-29T15:34:55.613Z","at":"2026-12-29T15:49:55.613Z","about":{"operation":{"id":"01a2c270-b376-70e4-a78e-e0e76247aa59","version":1,"operation":"billing.refund.v1","actor":"deployer","actorOwner":"ops","enrollment":"refunds","owner":"ops","target":{"charge":"ch_3","connection":"billing"},"input":{"amount":201},"change":null,"lifecycle":"AWAITING_APPROVAL","commit":"not_dispatched","observation":"not_applicable","reservation":"none","integrity":"unchecked","reason":null,"approvalsRequired":1,"expiresAt":"2026-12-29T16:34:55.613Z","breakGlass":null}},"readyAt":"2026-12-29T15:49:55.613Z","tries":0}}
Notice	acme	team unknown sha256:eba34cc8910fdcb2342fcf596b12a37b47756f72e4d20ea4ca52aa10a9d658a0	outbox/team	\N	1798817698771	1798558498771	\N	{"Notice":{"tenant":"acme","channel":"team","topic":"unknown","cause":"sha256:eba34cc8910fdcb2342fcf596b12a37b47756f72e4d20ea4ca52aa10a9d658a0","since":"2026-12-29T15:34:55.771Z","at":"2026-12-29T15:34:58.771Z","about":{"operation":{"id":"01a2c270-b408-7118-909a-f475e3d9efd0","version":1,"operation":"billing.refund.v1","actor":"deployer","actorOwner":"ops","enrollment":"refunds","owner":"ops","target":{"charge":"ch_held","connection":"billing"},"input":{"amount":40},"change":null,"lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked","reason":{"code":"REPLY_LOST","message":"the connection ended before the whole reply: connection closed before message completed"},"approvalsRequired":0,"expiresAt":"2026-12-29T16:34:55.759Z","breakGlass":null}},"readyAt":"2026-12-29T15:34:58.771Z","tries":0}}
Notice	acme	team unknown sha256:f2e1f3db789f891aa894c86b5e28ab58309e05d6b4f0a1f8169982473e972acd	outbox/team	\N	1798817698806	1798558498806	\N	{"Notice":{"tenant":"acme","channel":"team","topic":"unknown","cause":"sha256:f2e1f3db789f891aa894c86b5e28ab58309e05d6b4f0a1f8169982473e972acd","since":"2026-12-29T15:34:55.806Z","at":"2026-12-29T15:34:58.806Z","about":{"operation":{"id":"01a2c270-b428-75cf-8120-f7ead37189a2","version":1,"operation":"billing.refund.v1","actor":"deployer","actorOwner":"ops","enrollment":"refunds","owner":"ops","target":{"charge":"ch_released","connection":"billing"},"input":{"amount":50},"change":null,"lifecycle":"UNKNOWN","commit":"unknown","observation":"not_applicable","reservation":"reserved","integrity":"unchecked","reason":{"code":"REPLY_LOST","message":"the connection ended before the whole reply: connection closed before message completed"},"approvalsRequired":0,"expiresAt":"2026-12-29T16:34:55.793Z","breakGlass":null}},"readyAt":"2026-12-29T15:34:58.806Z","tries":0}}
KeyUse	acme	sha256:376aaa3e997f734344b6132a46f99c9d25a970a875d0fbf13bc4159140e27d4c	\N	\N	\N	\N	\N	{"KeyUse":{"tenant":"acme","key":"sha256:376aaa3e997f734344b6132a46f99c9d25a970a875d0fbf13bc4159140e27d4c","made":["01a2c270-b540-7099-9a33-f9484268c609","sha256:c79bcd51fceb4912cbad2b2d55534c12b0ae6a4cbb991d4cda46a4b6f4095cda"],"expiresAt":null}}
Task	acme	01a2c270-b540-7099-9a33-f9484268c609	q	\N	1799163296109	\N	PdeployerPdeployerPdeployerWdeployerScanceled	{"Task":{"id":"01a2c270-b540-7099-9a33-f9484268c609","tenant":"acme","queue":"q","createdBy":"deployer","idempotencyKey":"kept","workers":["deployer"],"grants":["01a2c270-b1b6-7426-a84a-8d6169c29968","01a2c270-b540-7099-9a33-f9492d39d962"],"lenders":["deployer"],"retry":{"maxAttempts":5,"backoff":"1s","maxBackoff":"5m","on":["LEASE_EXPIRED","WORKER_FAILED","WORKER_STOPPED"],"deadline":"24h","takeover":true,"reuseArtifacts":true},"contract":{"price":{},"failurePrice":{},"privacy":"open","retention":"168h"},"status":"canceled","lease":{"worker":"deployer","issuedAt":"2026-12-29T15:34:56.082Z","epoch":1,"expiresAt":"2026-12-29T15:35:26.082Z"},"readyAt":"2026-12-29T15:34:56.067Z","checkpoints":0,"checkpoint":null,"lastFailure":null,"reason":{"code":"TASK_CANCELED","message":"ops canceled it"},"charged":{},"input":null,"result":null,"message":null,"createdAt":"2026-12-29T15:34:56.067Z","deadline":"2026-12-30T15:34:56.067Z","settledAt":"2026-12-29T15:34:56.109Z","eraseAt":"2027-01-05T15:34:56.109Z","head":{"sequence":3,"hash":"sha256:26cf3d29ce960f86231db8ff61a3b51d50251d670e7df6c8cbd0d0af2df613fb"}}}
Post	acme	01a2c270-b578-7334-9afe-2f3dbf05b355/frames/00000000000000000001	01a2c270-b578-7334-9afe-2f3dbf05b355/frames	\N	1798558556129	\N	\N	{"Post":{"tenant":"acme","board":"01a2c270-b578-7334-9afe-2f3dbf05b355/frames","sequence":1,"body":{"sequence":1,"at":"2026-12-29T15:34:56.129Z","from":null,"frame":{"type":"ENDED"},"outcome":{"status":"canceled","result":null}},"expiresAt":"2026-12-29T15:35:56.129Z"}}
Session	acme	01a2c270-b578-7334-9afe-2f3dbf05b355	\N	\N	\N	\N	PdeployerPhelperPdeployerScanceled	{"Session":{"id":"01a2c270-b578-7334-9afe-2f3dbf05b355","tenant":"acme","convener":"deployer","participants":{"deployer":1,"helper":1},"protocol":"onceward.session.v1","grants":["01a2c270-b1b6-7426-a84a-8d6169c29968","01a2c270-b578-7334-9afe-2f3ed9b5c427"],"contract":{"partialSettlement":false,"replayFor":"1m"},"budget":{"frames":100000,"bytes":67108864,"limits":{}},"status":"canceled","sequence":1,"bytes":0,"round":{"epoch":1,"barriers":{},"votes":{},"committed":null,"operation":null},"aborted":[],"locks":{},"token":0,"finals":{},"deltas":{},"result":null,"createdAt":"2026-12-29T15:34:56.121Z","expiresAt":"2026-12-29T16:34:56.121Z","endedAt":"2026-12-29T15:34:56.129Z","head":{"sequence":2,"hash":"sha256:2b0ef614423d26e2b66bbce253ca6162c226d28c9cc94cbe1e989f836828c828"}}}
Mandate	acme	01a2c270-b58a-744f-9b1a-b96ccffc1ea3	\N	\N	\N	\N	PhelperPreviewerPopsSkilled	{"Mandate":{"id":"01a2c270-b58a-744f-9b1a-b96ccffc1ea3","tenant":"acme","issuer":"ops","terms":{"agent":"helper","events":["com.example.order.*"],"permitted":{"operations":[],"target":{},"allow":{},"compensates":"own"},"prohibited":[],"rate":{"count":100,"per":"1h"},"notifications":{"count":100,"per":"1h"},"quiet":{"timeZone":"UTC","periods":[]},"budget":{"money":{"cents":50},"compute":{"tokens":1000}},"data":{"fields":["/data/order"],"retention":"1h"},"renewal":{"every":"1h","by":[]},"lifetime":"24h","escalation":{"to":"reviewer","on":[]},"approvals":[],"delegable":false},"grants":["01a2c270-b58a-744f-9b1a-b96dc11f37e7"],"status":"killed","reason":{"code":"MANDATE_KILLED","message":"ops killed mandate 01a2c270-b58a-744f-9b1a-b96ccffc1ea3: over"},"lease":{"epoch":1,"expiresAt":"2026-12-29T16:34:56.139Z"},"claims":[],"notices":[],"computeUsed":{},"delivered":0,"ledgerCursor":null,"createdAt":"2026-12-29T15:34:56.139Z","endsAt":"2026-12-30T15:34:56.139Z","head":{"sequence":2,"hash":"sha256:653f6886857ff55d5840cded535fd36ea359d1cb483638b6836e554e5f9b123d"}}}
Workspace	acme	desk	\N	\N	\N	\N	MhelperMopsMops	{"Workspace":{"id":"desk","tenant":"acme","subject":"01a2c270-b59e-72e1-938b-733406ae763b","owner":"ops","createdBy":"ops","members":["helper"],"installed":{},"createdAt":"2026-12-29T15:34:56.159Z","head":{"sequence":1,"hash":"sha256:b464df1663d1f298cb738ece920c814bbf0d7700505d26fa36fa2fa4f24b72ea"}}}
\.


--
-- Data for Name: results; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.results (operation_id, expires_at, record) FROM stdin;
01a2c270-b226-74f5-9707-68b4f4a7d58a	1798644895305	{"refund":"re_1"}
01a2c270-b294-72ce-91c1-54d0c65f0554	1798644895483	{"refund":"re_2"}
01a2c270-b3a6-732e-8597-982c42a95161	1798644895675	{"status":400,"body":{}}
01a2c270-b4a1-7677-bc91-22c4a5024c0a	1798644895921	{"refund":"re_5"}
\.


--
-- Data for Name: signing_keys; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.signing_keys (public_key) FROM stdin;
Aal-EeYpzqRq9sb3Y8ck6e6HuNc3ThyOOPoWqeTjjoY
\.


--
-- Data for Name: slots; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.slots (identity, held_at, record) FROM stdin;
sha256:418ba565020a5aaeff0ab1b7917b0d3ad2687349244077bb73f8318219dc43cf	\N	{"identity":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_1\\"}","address":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_1\\"}","holds":[],"freedAt":"2026-12-29T15:34:55.305Z"}
sha256:ed62d6b22ffedf28fff22c1b908b53856ccd571eed094834013af09d32638c89	\N	{"identity":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_2\\"}","address":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_2\\"}","holds":[],"freedAt":"2026-12-29T15:34:55.483Z"}
sha256:eca297f696e180775aeb48ce89d06f9dff5ff781d7f5c5ed50a13721b4bd7634	\N	{"identity":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_3\\"}","address":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_3\\"}","holds":[],"freedAt":"2026-12-29T15:34:55.675Z"}
sha256:e260db2ef555014816d1d488387d7586e1d728d0c4f6f08a620bb0de898c98f9	sha256:e260db2ef555014816d1d488387d7586e1d728d0c4f6f08a620bb0de898c98f9	{"identity":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_held\\"}","address":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_held\\"}","holds":[{"tenant":"acme","operation":"01a2c270-b408-7118-909a-f475e3d9efd0","unknown":true,"overtaken":false}],"freedAt":"1970-01-01T00:00:00.000Z"}
sha256:7c2c6976a69e3f7db366758f16bd80947fa0fadef74ad2b267fa40cc6b8dcafe	\N	{"identity":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_released\\"}","address":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_released\\"}","holds":[],"freedAt":"2026-12-29T15:34:55.892Z"}
sha256:089231e390ec3c613f66b005892af7d49c87132131104334c89f58d5aa14c936	\N	{"identity":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_4\\"}","address":"http://127.0.0.1:27374/v1 {\\"charge\\":\\"ch_4\\"}","holds":[],"freedAt":"2026-12-29T15:34:55.921Z"}
\.


--
-- Data for Name: tiles; Type: TABLE DATA; Schema: public; Owner: onceward
--

COPY public.tiles (tenant, level, number, hashes) FROM stdin;
acme	0	0	X3DvRYIAHNWRZfwI8eWv1glPGlXKFC4LtBDlRyAXF0DJ/+xntop6XqQfok8Xnxh92kMHg+18P2o96e7wYC/9d/D6hqleujAmBfbmXF3qg3icUJKNaJRrSuQIBuXLRXpvYu+/YmP2qcb0rEIflXeG9DBa8S0PV5rbahdONrIzoyu2czJYLvU7BfepuSB5z9J3iCm7bOECR0apCstUGXeMexCCLqpNgDk6BYS8J+cVOSXrgcVMkiJ2o06SfKCOSCnHgHvjSOlQdIfGs2JtVXa9QXBq5EQMn7tlgyfyVqAyy8/FX5EtF/s6DPwVDOSm3JSQfbAUL2qKwRjafahKg8nMtjQVHowBw9HzDomBu2d9jOzMNbY3NKvz2+0FmxjXBoVhC4+VFAc+JQQZI0esQ8nzfddlAFRRpec+kAM64K38pO/KWXBh5SAmY7guAgUxT68IcmNoRZKy94ZE3eTB6BSuBZUfK869PYWOb6AGP+RacXkVfBhANMxzRjJ8rG1h89IlruXdhnb6qkSj04HqtjQpxFR1VJo9NHzPs3MACjy1JQC+HNps/DDlN7zYwYcOb96WgSsME9E3KjX4CtXSICb37OxfjHRRXi14mhd8/9XSS7KNfU38sqPpSf9DU9xH+5LTMPWXO0y8jnEEhyJl3QpXJMoOo9P+wVkgWQtk5a8j3cJPj6xniNxAwWRyehJgttCYCKk4QF+gHqIkFnTo1GbacHU0WwvrJexzrYMAMvX5sfewpWpaO9IJAVoYSpM7ZU80WQb4HFv+DFtyCyGuvGFvHPBTOTVjYprmHMVG2vM9/gMKCOeiyGBTmI4CQLUvRT828EwC50Ra/hVocGHiv4Iaqhr+k7gnLxdDSiANPqIA5v/fbHMOxxFVZW3YqR+GD2IpMrBm9jgLdlGsPTTS+UScVwhTCygCBWNvZFu5OOSP8eFDxidAwMUtaFs9uDItebIa4QFHMgTs8bAt+RBESrQ8qy5vKsCbrBNVDhSVxnaI2Nf4YXqBI7PCFo+vHzu5R22HrtPNXDikIsnWnTuUJK7XgPK3Fs9YgtC/oQCYiDoaoymNBPunAYqUIBdhVE6DGcSwVrZ3ff5N/bSLC+moJl0mR5ciW6CE2BHqGFT9YM5AFRct/A5newolCSTBLljkS/YMiNuImhzC8sxMUYsPvU0Uu86g1XJcRKGixM/D0Q21wM5vxclyvrMnEm1oCU1xzMxIgY4D3YwAtQoaPqvLWiljcE5CKhXRLtiTGFZlFOTMo6BWtIfmB5ftfbcmNsCSPlHY2pLn7uFMSt56p4LO2buxlw3XvPflR+7o5pL4rDYJ6uL499lVwfU5boRdgUd92M5sxSSpT4ul37X/qT4jfqliFkoULHoojguzpMj4evQCRtqnh1FMIEZox8bKid06a0Nly1j8KBxUyPRsl19MD3G3Ug61BimGco9nvI1R3qOkeRbl7InYSq1aerMa/8G8AfJbxQN/lfHbyt8Ev4sVXCgfupGt4wv70t45CdfhwbrUzMzt5sShhoLXpP8HyihgDsfnb0lkPQyCBF1TN1ws0D8QqOYHShmM4K9Vi0y8mMbdzB8dV5uzOXLiGvHlAqX1wXvyBzvUuPuBBYuyl0BGr90XUMKld2I8FDCe+wDshdr7rm6FkUw0cJj1VTiQWfzfPQI2G/ZUSdSnx9QdvP9WBwAkFjsM4gUn20EjHs8fLwXcfwOaHrJar9lmFLyAEv7pxctmLseoOqlwSJaj+amL02e7T+WQ7ymfXtRiFjsvS72P6ychgZBSVKbpvp7O6QURR9vXrdXNPGAd1eMUnHxO3+YJGur9ZT4NVbFN8LahKypBxSVFShO+oRla4RRQQC5bB97K/mwFYr5fOlVB7chNnRi9WlxW3LWEWg9JvHfVr/M6DOL+FX+fmfcAYyDpFjmQPP6W2HMU32mVYWg44yRt2fNk9O7WSXrVnVN7POnoYlHKxjWvs6/jTV01hnOWM6/PhXUKJttlfma09uCH6XU7KDauRJuxsNa7NLPugAUinczzHe1WZ6W1OwUcEYu3G37ykn7NMtqcPER50T+TmJVoH1lx0ELPMD5oeWuBk/iXbRrTPe0Eq6DhPvAa2VM6oSGBg4OIxOrBfaFjcBMcayL0Bad+ZKe06syAzZIJyiiwB2RPoJe3MdiAT5D5R0V1EOqHqufNAiNf+3Ww8t4kImBPdSYk65Q5nE7bYnMJ51bAj+2S0hVXRo3g0jt2i3F/ibXRe2GuXsm91eoN4BDd1G9YMoxtO5f9YFv6W+Vg2QKKNOoYs1DEzmACY60Xwlc6+rlw8AOkVG7zGEPYWd3Pdkr7jX8uJlwwK+x2Ghubdg+3DMtv9a1N3UADMVubwzs0O4tEn/rJyYZrLqpa0xVy5urigbr3w4PMqt8vNCXsP71e0/Hwx7aiT08CgPrluWZdmSRY+DEVLa4QIzdfy/nRb+OFN2wTZqk/+jjuMLI5aU+FrMyR6NTdOdL/glmaXoAPKa7vTtbI9416BaWVAuYgg/GPjo/cGjd1D6mqJuSBSHPMEpAoE9NhVlMOo09s3xrzSG0rulgeTy7grPuWbMQz268WgAGXb+kFgIlx+SFV4EKrgWxiaZTWwIjp4wrBM41uiAXBzVFZjPWyp7w6hsP4wgMuAhQMD2CnM++HwgCpdH2MpXSVIgKj4F2YTcjr1ARL97IBG5V1V2NqSwhDDiEuPDxBxc14BwwRRgtSAlzS7nnGaQiFKieeO2foXmn2/xF8RVsUTNKOyE4Dou6lFXGUk15Zpob0vKFgoJbDy6WLf+QVNtKFVkU2yqeN7GOJDwJ8Rsjau3frAd/hd8+S2MotnFXGCCH4sgxy9dwjK8jj7Deq12TFAZDPlf37cf3a+vqCvmq9nVnDV0W6F6oA9iD/v/dSB+gUhbn1KB2PgX0ZcNNxDOwySwk1aW3MNqnmAKSBoq9THBaKfaD+Vyn7iB5EE7pyLdVsETVIIY1q9PcN+0FYqkYYkdHfQ17Sq5E4eoF6HYLVuvqJCuuAM6qXbr1C4IgPp0WSwg9U4Ajrg4WhfCc+0rBI/KNcTzjZpFgKvkKGx6Sb8uxwX0dZcPxdDcLUe3PGq/2YVRjr193FmNL7HFqMBzWw7mur+90+DFH28wYFZOpGGEKWsMHxO0qLW6288Xo6x2vkwQtKZ5n1rNpZJgKgw8Y2StADlRbmdNicwWMjKHlzuHV2FSoMenHZ858lWdQ68lic00bX/oT5u72st6hK9Ts0q1B3ieF/603rdExZIVHlgsHJY9ypTzSkyg1rDFH58NPFZPyx9t4luC84L3DUexPuj7G2OWnRwuliEPcLuYj7LYV7vgLPKL7D9953ANhtfa2px+bNHP7/ulTBI4MleT0dejZmsnfae+wwzMfJbVIWx4DQH5qYuJJfqYiqNX9uEYwsWuF+6sQbqph2JbJTCBRmcAw/6z8gdX8aILtooDaVhC7/89TIAbTWHTdqaWM3eRV2jNVrR2vGa1f3LJ6ukJvT+TuptMp2ChkYv2kLljmXBAJd6iPPTsuialdaw8JTdeaS/l/on7a9SVlrlVUQG3xmp505rThzj8y4pWqN3f2BjCbsBqBeojYNuvuBdWAPEIKJXILgN5OHcRTujsmbeHbFb7qzvsLObMEdhKMuqAnREtKzqirI8+JG3cI5x2x6KwH18Rcuf0P3IpNRWzVFr9NE4SMNiyNLV5N0WUuYx664b0l+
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
-- Name: operations_retained; Type: INDEX; Schema: public; Owner: onceward
--

CREATE INDEX operations_retained ON public.operations USING btree (tenant, retained_since) WHERE (retained_since IS NOT NULL);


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

\unrestrict e2uGKvWhadKEJpAWxNMn45JJMgdNqf5tO8R4s3azJEn8XNzuByhEOhYbaE2osCa