export default {
  output: 'standalone',
  serverExternalPackages: ['troupe'],
};
