//go:build e2e

package e2e

// The pieces of generated repositories. builds_generator_test.go says what the marks mean.

var coreObjects = []string{
	`apiVersion: apps/v1
kind: Deployment
metadata: {name: kiln, NAMESPACE«¦, labels: {tier: web}¦, labels: {tier: db}, annotations: {team: clay, cone: «6¦"6"¦true»}¦, annotations: {}¦, creationTimestamp: null»}
spec:
  «replicas: 1¦paused: false¦strategy:»
  selector: {matchLabels: &labels {app: kiln}}
  template:
    metadata: {labels: «*labels¦{<<: *labels, more: a}¦{app: kiln}»}
    spec:
      serviceAccountName: potter
      «priorityClassName: hot¦imagePullSecrets: [{name: login}]¦nodeSelector: {}¦tolerations: [{key: a}]»
      «affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {app: kiln}}}]}}¦hostname: kiln»
      initContainers: [{name: light, image: "«match¦match:1¦registry.test:5000/match:1¦match@sha256:ab¦match:1@sha256:ab»"}]
      containers:
      - name: kiln
        image: «kiln¦kiln:v1»
        args: [a, b]
        ports: [{containerPort: 80«¦, protocol: TCP¦, name: web»}«¦, {containerPort: 53, protocol: UDP}, {containerPort: 53, protocol: TCP}»]
        envFrom: [{configMapRef: {name: made}}, {secretRef: {name: login}}]
        volumeMounts: [{name: shelf, mountPath: /a}, {name: shelf, mountPath: /b}]
        env:
        - {name: HEAT, value: «"80"¦'80'¦high¦""»}
        - {name: MODE, valueFrom: {configMapKeyRef: {name: settings, key: heat}}}
        «- {name: HEAT, value: again}¦¦¦¦- {name: EMPTY, value: null}»
      - {name: fan, image: "«fan¦kiln-fan¦kiln:v0»"}
      volumes: [{name: shelf, «configMap: {name: made}¦secret: {secretName: login}¦emptyDir: {}¦persistentVolumeClaim: {claimName: shelf}»}]`,
	`apiVersion: v1
kind: ConfigMap
metadata: {name: settings, NAMESPACE«¦, finalizers: [a, b]¦, labels: {tier: web}»}
data:
  heat: «"80"¦high¦'a:b:c'¦|
    two»
  url: «http://kiln:80/a¦"yes"¦yes¦2026-01-02»
---
apiVersion: v1
kind: Service
metadata: {name: kiln, NAMESPACE}
spec: {«selector: {app: kiln}, ¦»ports: [{port: 80, «name: web¦protocol: TCP¦targetPort: 8080»}]}`,
	`apiVersion: «v1¦kiln.test/v1»
kind: «List¦List¦ThingList»
items:
- {apiVersion: v1, kind: ServiceAccount, metadata: {name: potter, NAMESPACE}}
- apiVersion: kiln.test/v1
  kind: Oven
  metadata: {name: oven, NAMESPACE}
  spec: {settings: made, size: 1, shelves: [{name: top, load: 1}, {name: low}], «containers: [{name: a, image: kiln}]¦picture: {image: kiln}¦empty: null»}`,
}

const podSpec = `{serviceAccountName: potter, containers: [{name: a, image: kiln, envFrom: [{configMapRef: {name: made}}]}],
  volumes: [{name: a, projected: {sources: [{secret: {name: login}}, {configMap: {name: settings}}]}}, {name: b, persistentVolumeClaim: {claimName: shelf}}]}`

var otherObjects = []string{
	`{apiVersion: v1, kind: Namespace, metadata: {name: yard}}`,
	`{apiVersion: v1, kind: Pod, metadata: {name: once, NAMESPACE}, spec: ` + podSpec + `}`,
	`{apiVersion: batch/v1, kind: CronJob, metadata: {name: sweep, NAMESPACE}, spec: {jobTemplate: {spec: {template: {spec: ` + podSpec + `}}}}}`,
	`{apiVersion: «batch/v1, kind: Job¦apps/v1, kind: DaemonSet¦apps/v1, kind: ReplicaSet¦v1, kind: ReplicationController», metadata: {name: fire, NAMESPACE}, spec: {template: {spec: ` + podSpec + `}}}`,
	`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: store, NAMESPACE}, spec: {serviceName: kiln, template: {spec: ` + podSpec + `}«¦, volumeClaimTemplates: [{spec: {storageClassName: fast}}]»}}`,
	`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, parameters: {secretName: login}}`,
	`{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: hot}}`,
	`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: shelf, NAMESPACE}, spec: {storageClassName: fast}}`,
	`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: kiln, NAMESPACE}, spec: {scaleTargetRef: {kind: «Deployment¦Oven», name: kiln}}}`,
	`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: kiln, NAMESPACE}, spec: {«selector: {matchLabels: {app: kiln}}¦minAvailable: 1»}}`,
	`{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: kiln, NAMESPACE}, spec: {podSelector: {«¦matchLabels: {app: kiln}¦matchLabels: null»}, ingress: [{from: [{podSelector: {matchLabels: {a: b}}}]}]}}`,
	`{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: kiln, NAMESPACE, annotations: {nginx.ingress.kubernetes.io/auth-secret: login}},
  spec: {tls: [{secretName: login}], rules: [{http: {paths: [{backend: {service: {name: kiln}}}]}}]}}`,
	`{apiVersion: rbac.authorization.k8s.io/v1, kind: «Role¦ClusterRole», metadata: {name: reader}, rules: [{resources: [«configmaps¦secrets¦pods»], resourceNames: [made, login, other]}]}`,
	`{apiVersion: rbac.authorization.k8s.io/v1, kind: «RoleBinding¦ClusterRoleBinding», metadata: {name: reader},
  roleRef: {«apiGroup: rbac.authorization.k8s.io, ¦»kind: «Role¦ClusterRole», name: reader},
  subjects: [{kind: «ServiceAccount¦ServiceAccount¦User», name: potter«¦, namespace: default¦, namespace: other¦, namespace: shop¦, namespace: ""»}, {kind: «ServiceAccount¦Group», name: default}]}`,
	`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: gate}, webhooks: [{name: a, clientConfig: {service: {name: kiln«¦, namespace: default¦, namespace: other»}}}]}`,
	`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.kiln.test}, spec: {«service: {name: kiln}¦group: a»}}`,
	`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ovens.kiln.test}, spec: {conversion: {webhook: {clientConfig: {service: {name: kiln, namespace: a}}}}}}`,
	`{apiVersion: v1, kind: ConfigMap, metadata: {name: notes, annotations: {config.kubernetes.io/local-config: «"true"¦"false"¦true»}}, data: {a: b}}`,
	`{apiVersion: cert-manager.io/v1, kind: ClusterIssuer, metadata: {name: issuer«¦, namespace: other»}}`,
	"---\n# nothing\n---",
}

const baseGenerators = `configMapGenerator: {name: made, «literals: [a=b, 'c="d"', e=1]¦envs: [‹A=1⏎# note⏎B=two words›]¦files: [key=‹any: text›]¦literals: []»«¦¦, options: {disableNameSuffixHash: true}¦, options: {labels: {tier: web}}»}
	secretGenerator: {name: login, «literals: [user=potter]¦type: kubernetes.io/tls, files: [tls.crt=‹a long line that is wrapped once it has been encoded in base64, as this one is›]¦literals: [a=<b>&]»}`

const (
	deployment = `apiVersion: apps/v1, kind: Deployment, metadata: {name: kiln}`
	settings   = `apiVersion: v1, kind: ConfigMap, metadata: {name: settings}`
	container  = `/spec/template/spec/containers/0`
)

// strategicPatches are each for one of the core objects.
const strategicPatches = `«` +
	`{` + deployment + `, spec: {template: {spec: {containers: [{name: «kiln¦kiln¦fan¦new», «` +
	`env: [{name: NEW, value: a}, {name: HEAT, value: «8080¦"low"¦true¦null¦yes¦1.10»}]¦env: [{name: «MODE¦GONE», $patch: delete}]¦env: [{$patch: replace}, {name: A, value: b}]¦` +
	`env: «[]¦null¦[{name: MODE, value: a, valueFrom: null}]¦[{name: A, value: b}, {name: A, value: c}]»¦args: [c]¦$patch: delete¦$patch: replace, image: other¦` +
	`ports: [{containerPort: «80¦53¦443»«¦, protocol: TCP¦, protocol: UDP», «name: new¦$patch: delete»}]¦volumeMounts: [{mountPath: «/a¦/c», name: other}]¦` +
	`resources: {limits: {cpu: 1, memory: null}}¦envFrom: [{configMapRef: {name: settings}}]»}]}}}}¦` +
	`{` + deployment + `, spec: {«replicas: «3¦null¦"3"»¦strategy: {$patch: «replace¦delete¦merge», type: Recreate}¦selector: {$patch: replace, matchLabels: {a: b}}¦` +
	`template: {spec: {«volumes: [{name: «shelf¦more», emptyDir: {}}]¦tolerations: [{key: b}]¦imagePullSecrets: [{name: other}]¦nodeSelector: {a: b}¦initContainers: [{$patch: delete}]»}}»}}¦` +
	`{apiVersion: apps/v1, kind: Deployment, metadata: {name: kiln, «labels: {tier: «null¦new¦1»}¦annotations: {cone: «10¦null»}¦annotations: null¦namespace: default»}}¦` +
	`{` + settings + `, «data: {heat: «8080¦low¦"9"¦null», more: «a¦1»}¦data: {$patch: replace, only: this}¦immutable: true»}¦` +
	`{apiVersion: v1, kind: ConfigMap, metadata: {name: «settings¦made», «finalizers: [c, a]¦labels: {a: b}»}, data: {z: z}}¦` +
	`{apiVersion: v1, kind: Service, metadata: {name: kiln}, «$patch: delete¦spec: {ports: [{port: «80¦443», «name: new¦protocol: TCP¦protocol: UDP»}]}»}¦` +
	`{apiVersion: kiln.test/v1, kind: Oven, metadata: {name: oven}, «spec: {shelves: [{name: top, «load: 2¦$patch: delete¦load: null»}]}¦spec: {size: "2", new: {a: null, b: c}}¦$patch: replace, spec: {size: 3, settings: made}»}` +
	`»`

const operations = `«` +
	`- {op: add, path: ` + container + `/«args/-¦args/0¦args/2¦args/-1¦command¦tty», value: «a¦1¦yes¦"1"¦[a]¦null¦010¦1.10»}¦` +
	`- {op: «replace¦add», path: «/spec/replicas¦/spec/minReadySeconds¦` + container + `/image», value: «2¦"other"»}¦` +
	`- {op: remove, path: ` + container + `/«args/0¦env/1¦ports»}¦` +
	`- {op: «copy¦move», from: ` + container + `/args, path: ` + container + `/command}¦` +
	`- {op: test, path: /kind, value: Deployment}⏎- {op: add, path: /metadata/annotations«/a~1b, value: c¦, value: {a: 1}»}¦` +
	`[{"op": "replace", "path": "/metadata/«name¦namespace»", "value": "other"}]` +
	`»`

const targets = `{«kind: Deployment¦kind: Deploy.*, name: k.*¦group: apps, version: v1, kind: Deployment, name: kiln¦kind: Deployment, namespace: «default¦shop»¦` +
	`kind: Deployment, labelSelector: "«tier=web¦tier!=web¦tier in (web, db)¦!tier¦tier,env»"¦annotationSelector: team=clay, kind: Deployment¦kind: Deployment, name: kil»}`

const (
	inlinePatches = `patches: {patch: ⟦` + strategicPatches + `⟧}`
	inlineTargets = `patches: {target: ` + targets + `, patch: ⟦` + operations + `⟧}`
	anyTarget     = `patches: {target: {«kind: ConfigMap¦name: kiln¦labelSelector: tier=web¦kind: Service|Oven», version: v1}, patch: ⟦{apiVersion: a/v1, kind: Any, metadata: {name: any, «labels¦annotations»: {patched: "yes"}}}⟧}`
	images        = `images: {name: «kiln¦kiln¦match¦registry.test:5000/match¦fan¦k.*», «newTag: v2¦newTag: "1.10"¦newName: registry.test/oven¦newName: oven, newTag: v3¦digest: "sha256:cd"¦newTag: v2, digest: "sha256:cd"»}`
)

const replacement = `{«source: {kind: ConfigMap, name: settings, fieldPath: data.heat}¦source: {kind: ServiceAccount}¦source: {kind: Oven, fieldPath: spec.«size¦shelves.0.name»}¦` +
	`source: {kind: Deployment, fieldPath: "spec.template.spec.containers.[name=kiln].image", options: {delimiter: ":"}}¦sourceValue: «given¦"7"»¦source: {kind: Secret, name: login}», targets: [«` +
	`{select: {kind: Deployment}, fieldPaths: ["spec.template.spec.containers.«[name=kiln].env.[name=HEAT].value¦*.image¦0.args.1¦[name=k].name»"]}¦` +
	`{select: {name: kiln}«¦, reject: [{kind: Service}]¦, reject: [{labelSelector: tier=web}]», fieldPaths: ["metadata.«annotations.[kiln.test/a]¦labels.a¦annotations.kiln\\.test/b»"], options: {create: true}}¦` +
	`{select: {kind: ConfigMap, name: settings}, fieldPaths: [data.url], options: {delimiter: "«:¦/»", index: «0¦1¦-1¦9»}}¦` +
	`{select: {kind: Oven}, fieldPaths: ["spec.«size¦settings¦shelves¦shelves.[name=new].load¦shelves.2.name¦a.b»"]«¦, options: {create: true}»}»]}`

var transformations = []string{
	`namespace: «shop¦default¦yard»`,
	`namespace: shop`,
	`namePrefix: «big-¦a-»`,
	`nameSuffix: «-v2¦"-1"»`,
	`commonLabels: {env: «prod¦"1"»«¦, app: other¦, tier: all»}`,
	`labels: {pairs: {owner: potter«¦, app: other»}«¦, includeSelectors: true¦, includeTemplates: true¦, fields: [{kind: Oven, path: spec/labels, create: true}]»}`,
	`commonAnnotations: {note: «text¦"true"¦"1"»«¦, team: all»}`,
	images, images,
	`images: {name: fan, tagSuffix: -dev}`,
	`replicas: {name: kiln, count: «0¦3»}`,
	inlinePatches, inlinePatches, inlinePatches, inlineTargets, inlineTargets, anyTarget,
	`patches: {path: ‹` + strategicPatches + `«¦⏎---⏎` + strategicPatches + `»›}`,
	`patches: {path: ‹` + operations + `›, target: ` + targets + `}`,
	`patchesStrategicMerge: «‹` + strategicPatches + `›¦⟦` + strategicPatches + `⟧»`,
	`patchesJson6902: {target: {group: apps, version: v1, kind: Deployment, name: kiln}, path: ‹` + operations + `›}`,
	`patches: {target: {«kind: ConfigMap, name: settings}, options: {allowNameChange¦kind: Pod}, options: {allowKindChange»: true}, patch: ⟦{apiVersion: v1, kind: Settings, metadata: {name: renamed}}⟧}`,
	`configMapGenerator: {name: «made¦made¦settings», behavior: «merge¦replace», literals: [a=new, z=1]«¦, options: {disableNameSuffixHash: true}¦, options: {annotations: {a: b}, immutable: true}»}`,
	`secretGenerator: {name: login, behavior: «merge¦replace»«¦, type: kubernetes.io/basic-auth», literals: [password=stoneware]}`,
	`configMapGenerator: {name: more«1¦2¦3¦4¦5»«¦, namespace: other¦, behavior: create», «files: [‹a: b›]¦env: ‹A=b›¦literals: [a=]»}`,
	`generatorOptions: {«disableNameSuffixHash: true¦labels: {made: "yes"}¦annotations: {made: here}¦immutable: true»}`,
	`resources: ‹{apiVersion: v1, kind: Pod, metadata: {name: late«1¦2¦3¦4¦5»«¦, namespace: shop»}, spec: {containers: [{name: a, image: kiln, envFrom: [{configMapRef: {name: made}}]}]}}›`,
	`replacements: ` + replacement,
	`replacements: {source: {kind: Oven, fieldPath: spec.shelves«¦.1»}, targets: [{select: {kind: Oven}, fieldPaths: [spec.«settings¦shelves.0¦copy»], options: {create: true}}]}`,
	`replacements: {path: ‹«` + replacement + `¦[` + replacement + `]»›}`,
	`configurations: ‹nameReference: [{kind: ConfigMap, «version: v1, ¦»fieldSpecs: [{kind: Oven, path: spec/settings}]}]›`,
	`configurations: ‹«images: [{kind: Oven, path: spec/picture/image}]¦namespace: [{kind: Oven, path: spec/home, create: true}]¦commonLabels: [{kind: Oven, path: spec/selector, create: true}]¦` +
		`namePrefix: [{kind: Oven, path: spec/shelves/name}]¦commonAnnotations: [{kind: Oven, path: "spec/shelves[]/notes", create: true}]»›`,
}

// slips are what fails a build, at least where no other entry has moved its object.
var slips = []string{
	`resources: «gone.yaml¦../gone¦../base¦.¦../app»`,
	`resources: ‹{` + settings + `}›`,
	`resources: ‹«{kind: ConfigMap}¦{apiVersion: v1, metadata: {name: a}}¦just: values¦[a]¦text»›`,
	`components: «../base¦../gone»`,
	`«resource¦patch¦namePrefixes»: a`,
	`«kind: Kustomisation¦kind: Deployment¦apiVersion: v1»`,
	`«namespace: [a]¦commonLabels: [a]¦commonLabels: {a: «1¦true»}¦nameSuffix: 1¦commonAnnotations: {a: {b: c}}»`,
	`images: «{name: kiln, newTag: 1.5}¦{name: kiln, tag: v2}¦kiln»`,
	`patches: «‹{` + settings + `}›¦{file: a.yaml}¦{path: gone.yaml}¦{target: {kind: Pod}}¦{path: ‹{` + settings + `}›, patch: a}»`,
	`patches: {patch: ⟦{«apiVersion: v1, kind: ConfigMap, metadata: {name: setings}¦apiVersion: apps/v2, kind: Deployment, metadata: {name: kiln}¦apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: far}¦data: {a: b}»}⟧}`,
	`patches: {patch: ⟦{` + deployment + `, spec: «[a]¦{template: {spec: {containers: {name: kiln}}}}¦{$patch: remove}¦{template: {spec: {containers: [{image: a}]}}}»}⟧}`,
	`patches: {patch: ⟦«- {op: add, path: /a, value: b}⟧¦[{op: add, path: /a, value: b}]⟧, target: {kind: Oven}»}`,
	`patches: {target: {«kind: Deployment¦kind: Deployment¦name: "*"¦labelSelector: "a in b"»}, patch: ⟦- {«op: remove, path: /spec/gone¦op: add, path: /spec/a/b, value: c¦op: replace, path: ` + container + `/args/5, value: c¦` +
		`op: test, path: /kind, value: Pod¦op: append, path: /a¦op: add, path: spec, value: a¦op: copy, from: /gone, path: /a¦op: add, path: /spec/a»}⟧}`,
	`replicas: «{name: gone, count: 1}¦{name: kiln, count: "1"}¦{name: kiln, replicas: 1}»`,
	`configMapGenerator: {«name: gone, behavior: «merge¦replace»¦name: settings¦literals: [a=b]¦name: a, literals: [b]¦name: a, literals: [b=1, b=2]¦name: a, files: [gone]¦name: a, envs: [gone]¦name: a, literal: [b=c]¦name: a, literals: [{b: c}]»}`,
	`replacements: {«source: {kind: Gone}¦source: {name: kiln}¦source: {kind: Oven, fieldPath: spec.gone}», targets: [{select: {kind: Service}}]}`,
	`replacements: {source: {kind: Oven}«, targets: [{select: {kind: Service}, fieldPaths: [spec.gone]}]¦, targets: [{fieldPaths: [a]}]¦»}`,
	`configurations: gone.yaml`,
	misshapen, misshapen,
}

// misshapen has a field of another shape than some transformer needs.
const misshapen = `resources: ‹{apiVersion: «kiln.test/v1, kind: Oven¦kiln.test/v1, kind: Deployment¦kiln.test/v1, kind: Service¦v1, kind: Pod», metadata: {name: odd}, spec: {«` +
	`template: text¦template: {metadata: {labels: [a], annotations: text}}¦selector: «text¦[a]¦{matchLabels: [a]}»¦containers: «text¦[text]¦[null]¦{image: {a: b}}¦[{image: [a]}]»¦` +
	`values: {initContainers: «text¦[text]¦[[{image: kiln}]]¦[{image: {tag: v1}}]¦[{image: null}]»}¦imagePullSecrets: «text¦[text]¦[{name: {a: b}}]¦[{name: [[a]]}]»¦` +
	`replicas: [1]¦home: {a: b}, picture: text, shelves: [{name: [a]}, text]»}}›«¦` + "\n" + images + "¦\ncommonLabels: {odd: one}¦\nreplicas: {name: odd, count: 1}»"

const chartTemplate = `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-glaze
  «namespace: {{ .Release.Namespace }}¦»
data:
  colour: {{ .Values.colour | quote }}
  coats: {{ toJson .Values.coats | quote }}
  home: {{ .Release.Namespace }}
«¦---
apiVersion: v1
kind: Pod
metadata: {name: check, annotations: {helm.sh/hook: «test¦pre-install»}}»
`

const chartEntries = `helmCharts: {name: glaze, releaseName: blue«¦, namespace: paint»«¦, valuesFile: ‹{colour: green, coats: {first: 3}}›¦, additionalValuesFiles: [‹colour: black›]»` +
	`«¦, valuesInline: {colour: red, coats: {third: 4}}«¦, valuesMerge: «merge¦override¦replace»»»«¦, includeCRDs: true¦, skipTests: true¦, skipHooks: true»}«¦` + "\nnamespace: own»"

const substitutedObject = `apiVersion: v1
kind: ConfigMap
metadata: {name: «filled¦"filled-${STAGE}"»«¦¦¦, «labels¦annotations»: {kustomize.toolkit.fluxcd.io/substitute: disabled}»}
data:
  a: «${STAGE}¦"${PORT}"¦'${ON}'¦a-${PORT}¦${GONE:=other}¦$${STAGE}¦$STAGE¦a$$b¦"${STAGE}: b"¦"${EMPTY}"¦${STAGE^^}¦"${LINES}"¦${PORT}.10»
  «b¦${STAGE}»: |
    run ${STAGE} «${PORT}¦$${HOME}¦${GONE:-1}»`

// looseFiles lie under a path with no kustomization.
var looseFiles = []string{
	`app/«a.yaml¦a.yml¦sub/a.yaml¦.hidden/a.yaml¦.a.yaml¦A.YAML»={apiVersion: v1, kind: ConfigMap, metadata: {name: loose}}`,
	`app/b.json={"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "json"}}`,
	`app/base/unlisted.yaml={apiVersion: v1, kind: ConfigMap, metadata: {name: unlisted}}`,
	`app/«values.yaml¦notes.txt»=just: values`,
	`app/empty.yaml=# nothing`,
	`app/twice.yaml={` + settings + `}`,
	// The command reads no such file above the path, though the controller does.
	`app/.sourceignore=«a.yaml¦*.yml¦sub/¦/values.yaml¦twice.*¦deep»`,
}

var syncFields = []string{
	`targetNamespace: «shop¦yard»`,
	`namePrefix: flux-`,
	`nameSuffix: -flux`,
	// Versions of Flux differ in what they make of a name that the kustomization has too.
	`images: {name: «ki.n¦ma.ch», «newTag: v2¦newName: oven¦digest: "sha256:cd"»}`,
	inlinePatches, inlineTargets, anyTarget,
	`components: ../«part¦part¦gone»«¦` + "\nignoreMissingComponents: true»",
	`commonMetadata: {«labels: {tier: all}¦annotations: {note: "1"}¦labels: {a: b}, annotations: {team: all}»}`,
	substitution, substitution, substitution,
}

const substitution = `postBuild: {substitute: {STAGE: prod, PORT: "80", "ON": "true", EMPTY: "", LINES: "a\nb"«¦¦¦¦¦, not-valid: a»}}`
