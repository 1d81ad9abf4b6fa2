// The part of Perses's Pyroscope plugin that talks to a server.  Only a bundler can load it.

export * from "plugin/model/pyroscope-client.js";
export { getProfileData } from "plugin/plugins/pyroscope-profile-query/get-profile-data.js";
