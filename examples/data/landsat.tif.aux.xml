<PAMDataset>
  <PAMRasterBand band="1">
    <Description>B1</Description>
    <Metadata>
      <MDI key="STATISTICS_MINIMUM">56</MDI>
      <MDI key="STATISTICS_MAXIMUM">255</MDI>
      <MDI key="STATISTICS_MEAN">80.567152624061</MDI>
      <MDI key="STATISTICS_STDDEV">14.682409423536</MDI>
      <MDI key="STATISTICS_VALID_PERCENT">84.67</MDI>
    </Metadata>
  </PAMRasterBand>
  <PAMRasterBand band="2">
    <Description>B2</Description>
    <Metadata>
      <MDI key="STATISTICS_MINIMUM">32</MDI>
      <MDI key="STATISTICS_MAXIMUM">255</MDI>
      <MDI key="STATISTICS_MEAN">66.472003838227</MDI>
      <MDI key="STATISTICS_STDDEV">16.425283148399</MDI>
      <MDI key="STATISTICS_VALID_PERCENT">84.67</MDI>
    </Metadata>
  </PAMRasterBand>
  <PAMRasterBand band="3">
    <Description>B3</Description>
    <Metadata>
      <MDI key="STATISTICS_MINIMUM">21</MDI>
      <MDI key="STATISTICS_MAXIMUM">255</MDI>
      <MDI key="STATISTICS_MEAN">66.121542051489</MDI>
      <MDI key="STATISTICS_STDDEV">23.381543827046</MDI>
      <MDI key="STATISTICS_VALID_PERCENT">84.67</MDI>
    </Metadata>
  </PAMRasterBand>
  <PAMRasterBand band="4">
    <Description>B4</Description>
  </PAMRasterBand>
  <PAMRasterBand band="5">
    <Description>B5</Description>
  </PAMRasterBand>
  <PAMRasterBand band="6">
    <Description>B7</Description>
  </PAMRasterBand>
</PAMDataset>
